/* Threads share a temporary.  GCC moves the store to it down to its use.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), square = 0;
#pragma omp target teams distribute parallel for map(x[0 : N]) PICK(, private(square))
  for (int i = 0; i < N; i++)
    {
      square = x[i] * x[i];
      x[i] = square + 1; /* thread-race */
    }
  return x[3] != 10;
}
