/* A result is fetched without waiting for its queue.  The two halves do not conflict.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N);
#pragma acc enter data copyin(x[0 : N])
  for (int half = 0; half < 2; half++)
    {
#pragma acc parallel loop present(x[0 : N]) async(half)
      for (int i = half * N / 2; i < (half + 1) * N / 2; i++)
        x[i] = -1;
    }
  PICK (acc_wait (0), acc_wait_all ());
#pragma acc update self(x[0 : N]) /* queue-race: x */
#pragma acc wait
#pragma acc exit data delete (x[0 : N])
  return x[N - 1] != -1;
}
