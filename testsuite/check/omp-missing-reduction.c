/* Threads add to one variable.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), sum = 0;
#pragma omp target teams distribute parallel for map(to : x[0 : N]) map(sum) PICK(, reduction(+ : sum))
  for (int i = 0; i < N; i++)
    sum += x[i]; /* thread-race: sum */
  return sum != N * (N - 1) / 2.0;
}
