/* A result is only copied in.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N);
#pragma acc parallel loop PICK(copyin, copy)(x[0 : N])
  for (int i = 0; i < N; i++)
    x[i] *= 2; /* dropped-result: x */
  return x[2] != 4;
}
