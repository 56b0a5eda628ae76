/* acc_malloc is given a count of elements, not of bytes.  */
#include "bug.h"

int
main (void)
{
  double *scratch = acc_malloc (PICK (N, N * sizeof *scratch)), last = 0;
#pragma acc parallel loop deviceptr(scratch)
  for (int i = 0; i < N; i++)
    scratch[i] = i; /* out-of-bounds: scratch */
  acc_memcpy_from_device (&last, scratch + 9, sizeof last);
  acc_free (scratch);
  return last != 9;
}
