/* Gangs share a scratch array.  */
#include "bug.h"

int
main (void)
{
  double scratch[8] = { 0 }, *out = ramp (N);
#pragma acc parallel loop gang copyout(out[0 : N]) PICK(copy, private)(scratch)
  for (int i = 0; i < N; i++)
    {
      scratch[i % 8] = i; /* team-race: scratch */
      out[i] = scratch[i % 8];
    }
  return out[9] != 9;
}
