/* An index comes from an array that was only created.  */
#include "bug.h"

int
main (void)
{
  static int order[N];
  double *x = ramp (N), *y = ramp (N);
#pragma acc parallel loop PICK(create, copyin)(order) copyin(x[0 : N]) copyout(y[0 : N])
  for (int i = 0; i < N; i++)
    y[i] = x[order[i] % 2U]; /* uninit-address: order */
  return y[5] != 0;
}
