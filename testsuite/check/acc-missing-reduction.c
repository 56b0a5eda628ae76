/* Gangs add to one variable.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), sum = 0;
#pragma acc parallel loop gang copyin(x[0 : N]) copy(sum) PICK(, reduction(+ : sum))
  for (int i = 0; i < N; i++)
    sum += x[i]; /* team-race: sum */
  return sum != N * (N - 1) / 2.0;
}
