/* A loop runs one element too far, where libgomp would put the next array.  */
#include "bug.h"

int
main (void)
{
  double *first = ramp (N), *second = ramp (N);
#pragma acc data copy(first[0 : N], second[0 : N])
#pragma acc parallel loop
  for (int i = 0; i < PICK (N + 1, N); i++)
    first[i] = second[0] - 1; /* out-of-bounds: first */
  return first[1] != -1 || second[0] != 0;
}
