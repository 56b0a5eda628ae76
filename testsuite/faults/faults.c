/* Kernels that go wrong, each in its own way.  faults.exp finds their lines by the comments.  */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp declare target
static inline __attribute__ ((always_inline)) double
element (const volatile double *values, long index)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference) */
  return values[index]; /* element */
}

static __attribute__ ((noinline)) double
twice (const double *values, long index)
{
  return 2 * element (values, index); /* twice */
}

static __attribute__ ((noinline)) int
descend (int depth)
{
  volatile char frame[1000];
  frame[depth % 1000] = 1;
  return depth ? descend (depth - 1) + frame[depth % 1000] : 0; /* descend */
}

static __attribute__ ((noinline)) void
spin (const volatile int *flag)
{
  while (!*flag) /* spin */
    continue;
}
#pragma omp end declare target

/* Thread 2 of team 1 alone reads VALUES[INDEX].  */
static void
read_element (const double *values, long index)
{
  double result = 0;
#pragma omp target teams num_teams(2) thread_limit(4) is_device_ptr(values) map(result)
#pragma omp parallel num_threads(4)
  if (omp_get_team_num () == 1 && omp_get_thread_num () == 2)
    result = 1 + twice (values, index); /* read_element */
  printf ("survived with %g\n", result);
}

static void
store_in_lanes (double *values, int count)
{
#pragma omp target simd is_device_ptr(values)
  for (int i = 0; i < count; i++)
    values[i] = i;
  puts ("survived");
}

static void
recurse (int depth)
{
#pragma omp target map(depth)
  depth = omp_is_initial_device () ? -1 : descend (depth);
  printf ("survived at depth %d\n", depth);
}

static void
trap (int really)
{
#pragma omp target nowait
  if (really)
    __builtin_trap (); /* trap */
#pragma omp taskwait
  puts ("survived");
}

static void
hang (void)
{
  int flag = 0;
#pragma omp target teams num_teams(1) thread_limit(4) map(flag)
#pragma omp parallel num_threads(4)
  if (omp_get_thread_num () == 0)
    {
      puts ("stuck");
      spin (&flag);
    }
}

static void
leave (int number)
{
  _Exit (number + 40);
}

int
main (int argc, char **argv)
{
  const char *what = argv[1];
  const long number = argc > 2 ? atol (argv[2]) : 0;
  static double host[1000];
  double *device = omp_target_alloc (8000, omp_get_default_device ());
  if (strcmp (what, "host") == 0)
    read_element (host, 5);
  else if (strcmp (what, "device") == 0)
    read_element (device, number);
  else if (strcmp (what, "null") == 0)
    read_element (NULL, 3);
  else if (strcmp (what, "lanes") == 0)
    store_in_lanes (device, (int)number);
  else if (strcmp (what, "recurse") == 0)
    recurse ((int)number);
  else if (strcmp (what, "trap") == 0)
    trap (argc);
  else
    {
      if (strcmp (what, "hang") != 0)
        signal (SIGINT, leave);
      hang ();
    }
}
