/* The host changes an array inside its data region.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), *y = ramp (N);
#pragma acc data copyin(x[0 : N]) copyout(y[0 : N])
  {
    x[100] = -1;
#pragma acc update device(x[100 : 1]) if (PICK(0, 1))
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      y[i] = x[i] + 1; /* stale-read: x */
  }
  return y[100] != 0;
}
