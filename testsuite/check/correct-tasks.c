/* However OpenMP orders nowait regions, they are in no race; nor are those that only read the same data.  */
/* { dg-do run } */
/* { dg-options "-g -O2 -fopenmp" } */
/* { dg-run-options "--check" } */
/* { dg-skip-variants "stock stock-rocr rocr rocr6 gpu" "the checker needs our plugin and our runtime" } */
/* { dg-output "^gcn: check: 0 errors, 0 warnings, 0 notes" } */
#include "check.h"

#include <omp.h>

enum
{
  N = 64,
  ROUNDS = 6,
  READERS = 100
};

static int x[N], step[N];

#define PRAGMA(...) _Pragma (#__VA_ARGS__)
#define ADVANCE(...)                                                                                                   \
  PRAGMA (omp target nowait map (x) map (to : step) __VA_ARGS__)                                                       \
  for (int i = 0; i < N; i++)                                                                                          \
  x[i] += step[i] * !omp_is_initial_device ()

static void
advance_in_every_way (void)
{
  omp_depend_t object;
#pragma omp depobj(object) depend(inout : x)
  ADVANCE ();
#pragma omp taskwait
#pragma omp taskgroup
  ADVANCE ();
  ADVANCE (depend (in : x));
  ADVANCE (depend (mutexinoutset : x));
  ADVANCE (depend (depobj : object));
#pragma omp task depend(out : x)
  {
    ADVANCE ();
#pragma omp taskwait
  }
#pragma omp target update from(x) nowait depend(in : x)
#pragma omp taskwait
#pragma omp depobj(object) destroy
}

static void
read_together (void)
{
  static int copies[READERS][N];
  for (int reader = 0; reader < READERS; reader++)
#pragma omp target nowait map(to : x) map(from : copies[reader])
    for (int i = 0; i < N; i++)
      copies[reader][i] = x[i];
#pragma omp taskwait
  CHECK (copies[READERS - 1][1] == x[1]);
}

int
main (void)
{
  for (int i = 0; i < N; i++)
    step[i] = i;
#pragma omp target data map(x)
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    advance_in_every_way ();
#pragma omp single
    ADVANCE ();
#pragma omp single
    ADVANCE ();
  }
#pragma omp parallel num_threads(3)
#pragma omp single
  read_together ();
  /* These come last: after a nowait region outside any parallel one, libgomp 12 frees teams too soon, and may hang.  */
  advance_in_every_way ();
  read_together ();
  CHECK (x[1] == 2 * ROUNDS + 2);
}
