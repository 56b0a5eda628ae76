/* A result is deleted where it should be copied out.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N);
#pragma acc enter data create(x[0 : N])
#pragma acc parallel loop present(x[0 : N])
  for (int i = 0; i < N; i++)
    x[i] = 5; /* dropped-result: x */
#pragma acc exit data PICK(delete, copyout)(x[0 : N])
  return x[2] != 5;
}
