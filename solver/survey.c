#include "solver/survey.h"

#include <math.h>

enum
{
  SAMPLE_ROWS = 512
};

/* The words that blocks of size B would take for each scalar entry, judged by some rows of the scalar matrix M.  */
static double
storage_with_blocks (const struct bsr *m, int32_t b)
{
  enum
  {
    TABLE = 1024
  };
  const int32_t rows = m->rows / b, stride = rows / SAMPLE_ROWS * 2 + 1;
  int64_t entries = 0, blocks = 0, seen[TABLE] = { 0 };
  for (int32_t row = 0; row < rows; row += stride)
    for (int64_t k = m->offsets[row * b]; k < m->offsets[(row + 1) * b]; k++, entries++)
      {
        /* A collision counts a block twice, which errs towards small blocks.  */
        const uint32_t column = (uint32_t)column_of (m, k) / (uint32_t)b, slot = column * 2654435761U >> 22;
        const int64_t key = (int64_t)(row + 1) << 32 | column;
        blocks += seen[slot] != key;
        seen[slot] = key;
      }
  return (double)blocks * (b * b + 1) / (double)entries;
}

int32_t
detect_block_size (const struct bsr *m)
{
  int32_t best = 1;
  double least = 2;
  for (int32_t b = 2; b <= MAX_BLOCK; b++)
    {
      const double storage = m->rows % b ? least : storage_with_blocks (m, b);
      if (storage < least)
        {
          least = storage;
          best = b;
        }
    }
  return best;
}

/* Whether block ROW of the scalar matrix M consists of full blocks of size B; if so, store their COLUMNS.  */
static bool
read_full_blocks (const struct bsr *m, int32_t b, int32_t row, int32_t *columns)
{
  const int32_t length = row_length (m, row * b);
  const int32_t *first = m->columns + m->offsets[row * b];
  int32_t difference = length % b;
  for (int32_t p = 1; p < b; p++)
    difference |= row_length (m, row * b + p) ^ length;
  if (difference)
    return false;
  for (int32_t k = 0; k * b < length; k++)
    {
      columns[k] = (first[k * b] - m->base) / b;
      for (int32_t q = 0; q < b; q++)
        difference |= first[k * b + q] ^ (columns[k] * b + q + m->base);
    }
  for (int32_t k = length; k < b * length; k++)
    difference |= first[k] ^ first[k - length];
  return difference == 0;
}

bool
view_as_blocks (struct context *context, const struct bsr *m, int32_t b, struct bsr *view)
{
  const int32_t rows = m->rows / b;
  int64_t *offsets = HOST_ARRAY (context, FOR_HANDLE, int64_t, rows + 1);
  int32_t *columns = HOST_ARRAY (context, FOR_HANDLE, int32_t, block_count (m) / b / b + 1);
  bool is_full = true;
#pragma omp parallel for reduction(& : is_full) if (block_count(m) > PARALLEL_ENTRIES)
  for (int32_t row = 0; row < rows; row++)
    {
      const int64_t first = m->offsets[row * b];
      offsets[row + 1] = m->offsets[(row + 1) * b] / (b * b);
      is_full = is_full && first % (b * b) == 0 && read_full_blocks (m, b, row, columns + first / (b * b));
    }
  if (is_full)
    *view = (struct bsr){ rows, b, 0, SCALAR_ROWS, offsets, columns, NULL };
  return is_full;
}

enum character
guess_character (struct context *context, const struct matrix *m)
{
  /* A prime stride does not keep to one face of a grid.  */
  static const int32_t strides[] = { 1, 3, 7, 23, 67, 211, 641, 1931, 5801, 17401, 52201, 156601, 488287 };
  const int32_t *stride = strides;
  while (m->host.rows / *stride > SAMPLE_ROWS)
    stride++;
  const int32_t samples = (int32_t)divide_up (m->host.rows, *stride), items = (int32_t)divide_up (samples, LANES);
  const struct sample_args args = { m->device, *stride, prepare_sums (context, items, 3) };
  context->module->sample (&args, ALL_AT_ONCE (items, 1, LANES));
  double counts[3];
  total_sums (context, args.sums, 3, counts);
  const double odd_rows = counts[0] + fmin (counts[1], counts[2]);
  return odd_rows == 0 ? DEFINITE : odd_rows < 0.3 * samples ? NEARLY_DEFINITE : GENERAL;
}
