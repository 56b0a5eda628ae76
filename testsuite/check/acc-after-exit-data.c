/* A device pointer outlives its mapping.  */
#include "bug.h"

int
main (void)
{
  double *data = ramp (N), sum = 0;
#pragma acc enter data copyin(data[0 : N])
  double *on_device = acc_deviceptr (data);
#pragma acc exit data delete (data[0 : N]) if (PICK(1, 0))
#pragma acc parallel loop deviceptr(on_device) reduction(+ : sum)
  for (int i = 0; i < 4; i++)
    sum += on_device[i]; /* use-after-unmap: data */
#pragma acc exit data delete (data[0 : N])
  return sum != 6;
}
