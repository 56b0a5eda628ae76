/* A work array's last element is never written, and is read by the next kernel.  */
#include "bug.h"

int
main (void)
{
  double *work = ramp (N), *out = ramp (N);
#pragma acc data create(work[0 : N]) copy(out[0 : N])
  {
#pragma acc parallel loop
    for (int i = 0; i < PICK (N - 1, N); i++)
      work[i] = 1;
#pragma acc parallel loop
    for (int i = 1; i < N; i++)
      out[i] = work[i - 1] + work[i]; /* uninit-result: work */
  }
  return out[N - 1] != 2;
}
