/* An index array counts from 1.  */
#include "bug.h"

int
main (void)
{
  static int column[N];
  double *x = ramp (N), *y = ramp (N);
  for (int i = 0; i < N; i++)
    column[i] = N - i - PICK (0, 1);
#pragma acc parallel loop copyin(column, x[0 : N]) copyout(y[0 : N])
  for (int i = 0; i < N; i++)
    y[i] = x[column[i]]; /* out-of-bounds: x */
  return y[0] != N - 1;
}
