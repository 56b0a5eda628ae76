#include "problems.h"
#include "room.h"

bool
allocate_grid (int32_t n, int32_t block_size, int32_t width, struct sparse *matrix)
{
  const double size = (double)n * n * n;
  if (size > INT32_MAX - 2 || !fits_in_memory (width * size * (8 * block_size * block_size + 4)))
    return false;
  const int32_t cells = n * n * n;
  *matrix = (struct sparse){ .rows = cells, .columns = cells, .block_size = block_size };
  matrix->offsets = calloc ((size_t)cells + 1, sizeof *matrix->offsets);
  matrix->indices = calloc ((size_t)cells * width, sizeof *matrix->indices);
  matrix->values = calloc ((size_t)cells * width * block_size * block_size, sizeof *matrix->values);
  if (!matrix->offsets || !matrix->indices || !matrix->values)
    {
      sparse_free (matrix);
      return false;
    }
  return true;
}

bool
generate_poisson (int32_t n, struct sparse *matrix)
{
  if (!allocate_grid (n, 1, 7, matrix))
    return false;
  const int32_t strides[3] = { 1, n, n * n };
  int64_t count = 0;
  for (int32_t m = 0; m < matrix->rows; m++)
    {
      for (int d = 2; d >= 0; d--)
        if (m / strides[d] % n > 0)
          matrix->indices[count++] = m - strides[d];
      matrix->indices[count++] = m;
      for (int d = 0; d < 3; d++)
        if (m / strides[d] % n < n - 1)
          matrix->indices[count++] = m + strides[d];
      matrix->offsets[m + 1] = count;
      for (int64_t k = matrix->offsets[m]; k < count; k++)
        matrix->values[k] = matrix->indices[k] == m ? 6 : -1;
    }
  return true;
}
