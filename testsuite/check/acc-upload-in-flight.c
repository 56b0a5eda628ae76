/* A kernel does not wait for the upload of its input.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), last = 0;
#pragma acc enter data copyin(x[0 : N]) async(1)
#pragma acc serial present(x[0 : N]) copyout(last) async(PICK(2, 1))
  last = x[N - 1]; /* queue-race: x */
#pragma acc wait
#pragma acc exit data delete (x[0 : N])
  return last != N - 1;
}
