/* A kernel reads what another queue writes.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), *y = ramp (N);
#pragma acc data create(x[0 : N]) copyout(y[0 : N])
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      x[i] = 3;
#pragma acc parallel loop async(2) PICK(, wait(1))
    for (int i = 0; i < N; i++)
      y[i] = x[i] + 1; /* queue-race: x */
#pragma acc wait
  }
  return y[0] != 4;
}
