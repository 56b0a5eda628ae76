/* A result is fetched while its nowait region may still run.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N);
#pragma omp target data map(to : x[0 : N])
  {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < N; i++)
      x[i] += 3;
#ifdef FIXED
#pragma omp taskwait
#endif
#pragma omp target update from(x[0 : N]) /* queue-race: x */
#pragma omp taskwait
  }
  return x[0] != 3;
}
