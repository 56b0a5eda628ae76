/* Lanes of a simd loop update one element.  */
#include "bug.h"

int
main (void)
{
  static int target[N];
  double *x = ramp (N), *sums = ramp (N);
  for (int i = 0; i < N; i++)
    target[i] = PICK (i / 2, i ^ 1);
#pragma omp target simd map(to : target, x[0 : N]) map(sums[0 : N])
  for (int i = 0; i < N; i++)
    sums[target[i]] += x[i]; /* lane-race: sums */
  return sums[0] != 1;
}
