/* A stencil reads the element before the first.  */
#include "bug.h"

int
main (void)
{
  double *field = ramp (N), *slope = ramp (N);
#pragma acc parallel loop copyin(field[0 : N]) copy(slope[0 : N])
  for (int i = PICK (0, 1); i < N; i++)
    slope[i] = field[i] - field[i - 1]; /* out-of-bounds: field */
  return slope[7] != 1;
}
