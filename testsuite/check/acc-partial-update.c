/* Only half of a created array is updated, and the rest reaches the host through a second kernel.  */
#include "bug.h"

int
main (void)
{
  double *in = ramp (N), *middle = ramp (N), *out = ramp (N);
#pragma acc data create(in[0 : N], middle[0 : N]) copyout(out[0 : N])
  {
#pragma acc update device(in[0 : PICK(N / 2, N)])
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      middle[i] = in[i] + 1;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      out[i] = 2 * middle[i]; /* uninit-result: in */
  }
  return out[N - 1] != 2 * N;
}
