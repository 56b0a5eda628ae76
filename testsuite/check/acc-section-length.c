/* A section starts later than the loop does.  */
#include "bug.h"

int
main (void)
{
  double *data = ramp (N);
#pragma acc parallel loop copy(data[PICK(16, 8) : N - 16])
  for (int i = 8; i < N - 8; i++)
    data[i] = -1; /* out-of-bounds: data */
  return data[8] != -1;
}
