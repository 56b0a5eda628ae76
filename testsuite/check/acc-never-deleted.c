/* An array stays on the device.  */
#include "bug.h"

int
main (void)
{
  double *table = ramp (N), last = 0;
#pragma acc enter data copyin(table[0 : N]) /* held-at-exit: table */
#pragma acc serial present(table[0 : N]) copyout(last)
  last = table[N - 1];
#pragma acc exit data delete (table[0 : N]) if (PICK(0, 1))
  return last != N - 1;
}
