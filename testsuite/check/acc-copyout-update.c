/* An array that is updated is only copied out.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), *y = ramp (N);
#pragma acc parallel loop copyin(x[0 : N]) PICK(copyout, copy)(y[0 : N])
  for (int i = 0; i < N; i++)
    y[i] += 2 * x[i]; /* uninit-result: y */
  return y[2] != 6;
}
