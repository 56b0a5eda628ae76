/* A loop's bound comes from an array that was only created.  */
#include "bug.h"

int
main (void)
{
  static int steps[N];
  double *x = ramp (N);
#pragma acc parallel loop PICK(create, copyin)(steps) copy(x[0 : N])
  for (int i = 0; i < N; i++)
    if (steps[i] != 1) /* uninit-branch: steps */
      x[i] = __builtin_sqrt (x[i]);
  return x[9] != 3;
}
