/* A pointer's data is in no clause, so libgomp 12 passes a null pointer, and later ones the host's.  */
#include "bug.h"

int
main (void)
{
  double *data = ramp (N);
#pragma omp target teams distribute parallel for PICK(, map(data[0 : N]))
  for (int i = 0; i < N; i++)
    data[i] = 1; /* bad-pointer */
  return data[5] != 1;
}
