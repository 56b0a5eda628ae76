/* refine.h - The double-precision side of iterative refinement.  A work item is 64 rows in the caller's numbering.
   Lanes beyond the last row repeat it, which saves masking each access.  */
#pragma once
#include "slices.h"

/* The indices of an item's rows in the caller's vectors, counted from its first row, and in the solver's.  */
struct places
{
  int32_t row[LANES], given[LANES], own[LANES];
  int32_t last, own_step;
};

ROUTINE INLINE void
find_places (struct places *at, int32_t rows, int32_t b, const int32_t *position_of, int32_t item)
{
  const int32_t first = item * LANES, last = at->last = rows - 1 - first;
  EACH_LANE (l)
    {
      at->row[l] = smaller (l, last);
      at->given[l] = at->row[l] * b;
      at->own[l] = first * b + at->given[l];
    }
  at->own_step = position_of ? LANES : 1;
  if (position_of)
    EACH_LANE (l)
      at->own[l] = vector_index (position_of[first + at->row[l]], b);
}

/* SUM -= the item's rows of A X.  Offsets within an item fit 32 bits, which is all that GCN's gathers take.  */
ROUTINE INLINE void
subtract_rows (int32_t b, double *restrict sum, const struct bsr *m, const struct places *at, const double *x,
               int32_t item)
{
  const int32_t base = m->base;
  const int64_t *offsets = m->offsets + (int64_t)item * LANES, origin = offsets[0];
  const int32_t *columns = m->columns + origin;
  const double *values = m->values + origin * b * b;
  const struct steps none = block_steps (m->order, b, 0), one = block_steps (m->order, b, 1);
  int32_t start[LANES], length[LANES], longest = 0;
  EACH_LANE (l)
    {
      start[l] = (int32_t)(offsets[at->row[l]] - origin);
      length[l] = (int32_t)((offsets + 1)[at->row[l]] - origin) - start[l];
      longest = larger (longest, length[l]);
    }
  EACH_LANE_AND_ENTRY (l, k, length, longest)
    {
      /* A row that has ended takes its last block again, times zero.  */
      const int32_t entry = smaller (k, length[l] - 1), row_step = none.row + length[l] * (one.row - none.row);
      const int32_t block = start[l] * b * b + entry * one.block, column = (columns[start[l] + entry] - base) * b;
      const double presence = 1 - smaller (k - entry, 1);
      if (b > 1)
        PREFETCH (values + (start[l] + entry) * b * b + PREFETCH_DISTANCE / sizeof *values, sizeof *values * b * b);
      UNROLLED (b, p)
        {
          double product = 0;
          UNROLLED (b, q)
            product += (values + q * one.column)[block + p * row_step] * (x + q)[column];
          (sum + p * LANES)[l] -= presence * product;
        }
    }
}

ROUTINE OUTLINE void
residual_item (const struct residual_args *a, int32_t item)
{
  const int32_t b = a->matrix.block;
  const double *rhs = a->b + (int64_t)item * LANES * b, factor = a->factor;
  struct places at;
  find_places (&at, a->matrix.rows, b, a->position_of, item);
  double sum[MAX_BLOCK * LANES], squares = 0, sizes = 0;
  for (int32_t p = 0; p < b; p++)
    EACH_LANE (l)
      (sum + p * LANES)[l] = rhs[at.given[l] + p];
  if (a->x)
    WITH_BLOCK_SIZE (b, subtract_rows, sum, &a->matrix, &at, a->x, item);
  for (int32_t p = 0; p < b; p++)
    {
      const double *r = sum + p * LANES;
      EACH_LANE (l)
        {
          const double counted = r[l] * factor * (1 - smaller (l - at.row[l], 1));
          squares += counted * counted;
          sizes += __builtin_fabs (counted);
        }
      if (a->out)
        {
          real *out = (real *)a->out + p * at.own_step;
          EACH_LANE (l)
            out[at.own[l]] = (real)(r[l] * factor);
        }
    }
  store_sum (a->sums, 0, item, squares);
  store_sum (a->sums, 1, item, sizes);
}

ROUTINE OUTLINE void
correct_item (const struct correct_args *a, int32_t item)
{
  const double weight = a->weight;
  struct places at;
  find_places (&at, a->rows, a->block, a->position_of, item);
  for (int32_t p = 0; p < a->block; p++)
    {
      const real *step = (const real *)a->step + p * at.own_step;
      double *x = a->x + (int64_t)item * LANES * a->block + p, corrected[LANES];
      EACH_LANE (l)
        corrected[l] = x[at.given[l]] + weight * step[at.own[l]];
      EACH_LANE (l)
        x[at.given[l]] = corrected[l];
    }
}
