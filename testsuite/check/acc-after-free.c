/* Device memory is used after acc_free, and after another allocation of its size.  */
#include "bug.h"

int
main (void)
{
  double *old = acc_malloc (N * sizeof *old);
  PICK (acc_free (old), );
  double *fresh = acc_malloc (N * sizeof *fresh);
#pragma acc parallel loop deviceptr(old)
  for (int i = 0; i < N; i++)
    old[i] = i; /* use-after-unmap */
  acc_free (fresh);
  PICK (, acc_free (old));
  return 0;
}
