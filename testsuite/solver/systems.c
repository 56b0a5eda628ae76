#include "testsuite/solver/systems.h"

#include "check.h"

#include <math.h>

uint32_t
random_below (uint32_t limit)
{
  return (uint32_t)lrand48 () % limit;
}

double
random_value (void)
{
  return 2 * drand48 () - 1;
}

static void *
zeros (int64_t count, size_t size)
{
  void *memory = calloc ((size_t)count + 1, size);
  CHECK (memory);
  return memory;
}

/* Some values are zero, and the rest are mostly negative.  */
static double
coupling (int32_t row, int32_t column, bool is_symmetric)
{
  const uint32_t low = row < column || !is_symmetric ? row : column, high = row + column - low;
  const uint32_t hash = ((low * 2654435761U) ^ (high * 40503U)) * 2246822519U >> 16;
  return hash % 8 == 0 ? 0 : 0.2 - hash / 65536.0;
}

/* The diagonal is rotated within unsymmetric blocks, so that inverting them takes pivoting.  */
static void
fill_row (struct sparse *a, int32_t i, bool is_symmetric)
{
  const int32_t b = a->block_size;
  for (int32_t p = 0; p < b; p++)
    {
      double sum = 0.1, *dominant = &sum;
      for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; k++)
        for (int32_t q = 0; q < b; q++)
          {
            double *value = &a->values[(k * b + p) * b + q];
            if (a->indices[k] == i && q == (p + !is_symmetric) % b)
              dominant = value;
            else
              sum += fabs (*value = coupling (i * b + p, a->indices[k] * b + q, is_symmetric));
          }
      *dominant = 1.1 * sum;
    }
}

struct sparse
random_matrix (int32_t rows, int32_t block_size, bool is_symmetric)
{
  bool *pattern = zeros ((int64_t)rows * rows, sizeof (bool));
  for (int32_t i = 0; i < rows; i++)
    for (int32_t n = (int32_t)random_below (5), j = i; n >= 0; n--, j = (int32_t)random_below ((uint32_t)rows))
      {
        pattern[i * rows + j] = true;
        pattern[j * rows + i] |= is_symmetric || random_below (2);
      }
  const int64_t most = 9 * (int64_t)rows;
  struct sparse a = { rows,
                      rows,
                      block_size,
                      0,
                      zeros (rows, sizeof (int64_t)),
                      zeros (most, sizeof (int32_t)),
                      zeros (most * block_size * block_size, sizeof (double)) };
  for (int32_t i = 0, count = 0; i < rows; i++)
    {
      for (int32_t j = 0; j < rows; j++)
        if (pattern[i * rows + j])
          a.indices[count++] = j;
      a.offsets[i + 1] = count;
      fill_row (&a, i, is_symmetric);
    }
  free (pattern);
  return a;
}

struct form
random_form (void)
{
  return (struct form){ random_below (3), (int32_t)random_below (2), random_below (2),
                        random_below (2), random_below (4) == 0,     random_below (2) };
}

/* Write WEIGHT times block K of A into entries from COUNT on; as scalar CSR, only its row P.  Return the new count.  */
static int64_t
write_block (const struct sparse *a, struct form form, int64_t k, int32_t p, double weight, int64_t count,
             int32_t *columns, double *values)
{
  const int32_t b = a->block_size;
  const double *block = a->values + k * b * b;
  if (form.format != GCNSOLVE_CSR)
    {
      for (int32_t e = 0; e < b * b; e++)
        values[count * b * b + e] = weight * block[form.format == GCNSOLVE_BSR_ROW_MAJOR ? e : e % b * b + e / b];
      columns[count] = a->indices[k] + form.base;
      return count + 1;
    }
  for (int32_t q = 0; q < b; q++)
    if (block[p * b + q] != 0 || !form.drops_zeros)
      {
        values[count] = weight * block[p * b + q];
        columns[count++] = a->indices[k] * b + q + form.base;
      }
  return count;
}

struct gcnsolve_matrix
write_down (const struct sparse *a, struct form form)
{
  const int32_t b = a->block_size, split = form.format == GCNSOLVE_CSR ? b : 1, rows = a->rows * split;
  const int64_t most = 2 * a->offsets[a->rows] * b * b;
  int64_t *wide = zeros (rows, sizeof *wide), count = 0;
  int32_t *narrow = zeros (rows, sizeof *narrow), *columns = zeros (most, sizeof *columns);
  double *values = zeros (most, sizeof *values);
  wide[0] = narrow[0] = form.base;
  for (int32_t row = 0; row < rows; row++)
    {
      const int64_t first = a->offsets[row / split], length = a->offsets[row / split + 1] - first;
      for (int64_t n = 0; n < length * (1 + form.has_repeats); n++)
        count = write_block (a, form, first + (n + (form.is_shuffled ? row / split : 0)) % length, row % split,
                             form.has_repeats ? 0.5 : 1, count, columns, values);
      wide[row + 1] = narrow[row + 1] = (int32_t)count + form.base;
    }
  struct gcnsolve_matrix matrix = { form.format, rows, b, form.base, .columns = columns, .values = values };
  if (form.is_wide)
    {
      matrix.offsets64 = wide;
      free (narrow);
    }
  else
    {
      matrix.offsets = narrow;
      free (wide);
    }
  return matrix;
}

int64_t
entry_count (const struct gcnsolve_matrix *matrix)
{
  return (matrix->offsets ? matrix->offsets[matrix->rows] : matrix->offsets64[matrix->rows]) - matrix->index_base;
}

void
free_written (struct gcnsolve_matrix *matrix)
{
  free ((void *)matrix->offsets);
  free ((void *)matrix->offsets64);
  free ((void *)matrix->columns);
  free ((void *)matrix->values);
}

double *
random_vector (const struct sparse *a)
{
  double *vector = zeros ((int64_t)a->rows * a->block_size, sizeof *vector);
  for (int32_t i = 0; i < a->rows * a->block_size; i++)
    vector[i] = random_value ();
  return vector;
}

double
relative_residual (const struct sparse *a, const double *b, const double *x)
{
  double *product = random_vector (a), r_norm = 0, b_norm = 0;
  sparse_multiply (a, x, product);
  for (int32_t i = 0; i < a->rows * a->block_size; i++)
    {
      r_norm = hypot (r_norm, b[i] - product[i]);
      b_norm = hypot (b_norm, b[i]);
    }
  free (product);
  return r_norm / b_norm;
}
