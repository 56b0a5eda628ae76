/* nowait removes the barrier between two loops.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), *y = ramp (N);
#pragma omp target parallel num_threads(4) map(x[0 : N], y[0 : N])
  {
#pragma omp for PICK(nowait, )
    for (int i = 0; i < N; i++)
      x[i] = -i; /* thread-race: x */
#pragma omp for
    for (int i = 0; i < N; i++)
      y[i] = x[N - 1 - i];
  }
  return y[0] != 1 - N;
}
