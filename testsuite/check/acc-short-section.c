/* A section covers half of what the loop reads.  */
#include "bug.h"

int
main (void)
{
  double *in = ramp (N), *out = ramp (N);
#pragma acc parallel loop copyin(in[0 : PICK(N / 2, N)]) copyout(out[0 : N])
  for (int i = 0; i < N; i++)
    out[i] = 2 * in[i]; /* out-of-bounds: in */
  return out[N - 1] != 2 * (N - 1);
}
