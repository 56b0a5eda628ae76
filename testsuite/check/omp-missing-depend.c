/* A region reads what an earlier nowait region writes.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), *y = ramp (N);
#pragma omp target data map(alloc : x[0 : N]) map(from : y[0 : N])
  {
#pragma omp target teams distribute parallel for nowait depend(out : x[0])
    for (int i = 0; i < N; i++)
      x[i] = 3;
#pragma omp target teams distribute parallel for nowait depend(in : PICK(y, x)[0])
    for (int i = 0; i < N; i++)
      y[i] = x[i] + 1; /* queue-race: x */
#pragma omp taskwait
  }
  return y[0] != 4;
}
