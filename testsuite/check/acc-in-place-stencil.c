/* A stencil overwrites what another gang reads.  */
#include "bug.h"

int
main (void)
{
  double *heat = ramp (N), *next = ramp (N);
#pragma acc parallel loop gang copy(heat[0 : N], next[0 : N])
  for (int i = 0; i < N - 1; i++)
    PICK (heat, next)[i] = (heat[i] + heat[i + 1]) / 2; /* team-race: heat */
  return next[2] != 2.5;
}
