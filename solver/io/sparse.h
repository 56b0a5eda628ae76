/* sparse.h - A matrix that the reader or a generator made: 0-based block CSR with sorted rows and row-major blocks.

   Files in this directory include each other by relative name and need only libc, so that an example can take them in
   with #include and build without any options.  */
#pragma once
#include <stdint.h>
#include <stdlib.h>

struct sparse
{
  int32_t rows, columns; /* Counted in blocks.  */
  int32_t block_size;
  int32_t block_size_hint; /* What a file's comments say of its scalar entries, or 0.  */
  int64_t *offsets;
  int32_t *indices;
  double *values;
};

static inline void
sparse_free (struct sparse *matrix)
{
  free (matrix->offsets);
  free (matrix->indices);
  free (matrix->values);
  *matrix = (struct sparse){ 0 };
}

/* Y = A X, plainly and on the host.  */
static inline void
sparse_multiply (const struct sparse *a, const double *x, double *y)
{
  const int64_t b = a->block_size;
  for (int64_t i = 0; i < a->rows; i++)
    for (int64_t p = 0; p < b; p++)
      {
        double sum = 0;
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; k++)
          for (int64_t q = 0; q < b; q++)
            sum += a->values[(k * b + p) * b + q] * x[a->indices[k] * b + q];
        y[i * b + p] = sum;
      }
}
