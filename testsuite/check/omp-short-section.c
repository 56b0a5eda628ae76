/* A section covers one row of a matrix.  */
#include "bug.h"

int
main (void)
{
  double *matrix = ramp (N), *sums = ramp (64);
#pragma omp target teams distribute parallel for map(to : matrix[0 : PICK(64, N)]) map(from : sums[0 : 64])
  for (int row = 0; row < 64; row++)
    sums[row] = matrix[row * 64] + matrix[row * 64 + 1]; /* out-of-bounds: matrix */
  return sums[1] != 129;
}
