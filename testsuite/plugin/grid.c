/* Print how many teams and threads, or gangs and workers, a region gets.  Sizes of 0 are left open.  */
#include "scenario.h"

#include <omp.h>

static int teams, threads, bodies, wanted_teams, wanted_threads;

#define COUNT_OPENMP                                                                                                   \
  { _Pragma ("omp parallel") _Pragma ("omp master"){ __atomic_fetch_add (&bodies, ON_DEVICE, __ATOMIC_RELAXED);        \
  teams = omp_get_num_teams ();                                                                                        \
  threads = omp_get_num_threads ();                                                                                    \
  }                                                                                                                    \
  }

static void
plain (void)
{
#pragma omp target map(teams, threads, bodies)
  COUNT_OPENMP
}

static void
open_teams (void)
{
#pragma omp target teams map(teams, threads, bodies)
  COUNT_OPENMP
}

static void
given_teams (void)
{
  const int team_count = wanted_teams, thread_count = wanted_threads;
  CHECK (team_count > 0 && thread_count > 0);
#pragma omp target teams num_teams(team_count) thread_limit(thread_count) map(teams, threads, bodies)
  COUNT_OPENMP
}

/* The host cannot evaluate a clause that uses mapped data.  */
static void
late_teams (void)
{
#pragma omp target teams num_teams(wanted_teams) thread_limit(wanted_threads) map(teams, threads, bodies)              \
    map(wanted_teams, wanted_threads)
  COUNT_OPENMP
}

#define COUNT_OPENACC                                                                                                  \
  {                                                                                                                    \
    __atomic_fetch_add (&bodies, ON_DEVICE, __ATOMIC_RELAXED);                                                         \
    _Pragma ("acc loop gang worker") for (int i = 0; i < 1; i++)                                                       \
    {                                                                                                                  \
      teams = EXTENT (0);                                                                                              \
      threads = EXTENT (1);                                                                                            \
    }                                                                                                                  \
  }

static void
gangs (void)
{
#pragma acc parallel num_gangs(wanted_teams) num_workers(wanted_threads) copy(teams, threads, bodies)
  COUNT_OPENACC
}

static void
open_gangs (void)
{
#pragma acc parallel copy(teams, threads, bodies)
  COUNT_OPENACC
}

static void
fixed_gangs (void)
{
#pragma acc parallel num_gangs(3) num_workers(5) copy(teams, threads, bodies)
  COUNT_OPENACC
}

/* Each of two waves fills 100 KiB of stack.  */
static void
deep_stack (void)
{
#pragma omp target parallel num_threads(2) thread_limit(2) map(teams, threads, bodies)
  {
    volatile int cells[25600];
    const int id = omp_get_thread_num ();
    for (int i = 0; i < 25600; i += 64)
      cells[i] = id;
#pragma omp barrier
    int intact = ON_DEVICE;
    for (int i = 0; i < 25600; i += 64)
      intact &= cells[i] == id;
    __atomic_fetch_add (&threads, intact, __ATOMIC_RELAXED);
    teams = bodies = 1;
  }
}

int
main (int argc, char **argv)
{
  if (argc == 4)
    {
      wanted_teams = (int)strtol (argv[2], NULL, 10);
      wanted_threads = (int)strtol (argv[3], NULL, 10);
    }
  RUN_SCENARIOS (argc, argv, SCENARIO (plain), SCENARIO (open_teams), SCENARIO (given_teams), SCENARIO (late_teams),
                 SCENARIO (gangs), SCENARIO (open_gangs), SCENARIO (fixed_gangs), SCENARIO (deep_stack));
  CHECK (bodies == teams);
  printf ("%d x %d\n", teams, threads);
}
