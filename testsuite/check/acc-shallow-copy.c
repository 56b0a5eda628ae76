/* A structure is copied without the array that it points to.  */
#include "bug.h"

int
main (void)
{
  struct
  {
    int size;
    double *values;
  } grid = { N, ramp (N) };
#pragma acc data copyin(grid)
#pragma acc parallel loop PICK(present(grid), copy(grid.values[0 : N]))
  for (int i = 0; i < N; i++)
    grid.values[i] = grid.size; /* host-pointer: grid.values */
  return grid.values[1] != N;
}
