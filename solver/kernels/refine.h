/* refine.h - The double-precision side of iterative refinement.  A work item is 64 rows in the caller's numbering.

   A lane takes a piece of a block row.  Where a thread has one lane, that is a single scalar row, so that neighbouring
   threads read neighbouring values; the item then takes a pass for each row of a block.  Elsewhere it is the whole
   block row.  Lanes beyond the last row repeat it, which saves masking each access.  */
#pragma once
#include "slices.h"

ROUTINE INLINE int32_t
piece_height (int32_t b)
{
  return OWN_LANES == 1 ? 1 : b;
}

ROUTINE INLINE int32_t
pass_count (int32_t b)
{
  return OWN_LANES == 1 ? b : 1;
}

/* Where the pieces of a pass start: the block row within the item, the row within that block, and the indices in the
   caller's vectors, counted from the item's first row, and in the solver's.  */
struct places
{
  int32_t row[OWN_LANES], within[OWN_LANES], given[OWN_LANES], own[OWN_LANES];
  int32_t own_step;
};

/* Return false if the thread has no piece in PASS.  */
ROUTINE INLINE bool
find_places (struct places *at, int32_t rows, int32_t b, const int32_t *position_of, int32_t item, int32_t pass)
{
  const int32_t first = item * LANES, last = rows - 1 - first, first_piece = pass * LANES + first_lane ();
  if (first_piece / pass_count (b) > last)
    return false;
  EACH_LANE (l)
    {
      at->row[l] = smaller ((first_piece + l) / pass_count (b), last);
      at->within[l] = (first_piece + l) % pass_count (b);
      at->given[l] = at->row[l] * b + at->within[l];
      at->own[l] = first * b + at->given[l];
    }
  at->own_step = position_of ? LANES : 1;
  if (position_of)
    EACH_LANE (l)
      at->own[l] = vector_index (position_of[first + at->row[l]], b) + at->within[l] * LANES;
  return true;
}

/* SUM -= the pieces of A X.  Offsets within an item fit 32 bits, which is all that GCN's gathers take.  */
ROUTINE INLINE void
subtract_rows (int32_t b, double *restrict sum, const struct bsr *m, const struct places *at, const double *x,
               int32_t item)
{
  const int32_t base = m->base;
  const int64_t *offsets = m->offsets + (int64_t)item * LANES, origin = offsets[0];
  const int32_t *columns = m->columns + origin;
  const double *values = m->values + origin * b * b;
  const struct steps none = block_steps (m->order, b, 0), one = block_steps (m->order, b, 1);
  int32_t start[OWN_LANES], length[OWN_LANES], longest = 0;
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
      const int32_t piece = start[l] * b * b + entry * one.block + (pass_count (b) > 1 ? at->within[l] * row_step : 0);
      const int32_t column = (columns[start[l] + entry] - base) * b;
      const double presence = 1 - smaller (k - entry, 1);
      if (b > 1)
        PREFETCH (values + (start[l] + entry) * b * b + PREFETCH_DISTANCE / sizeof *values, sizeof *values * b * b);
      UNROLLED (piece_height (b), p)
        {
          double product = 0;
          UNROLLED (b, q)
            product += (values + q * one.column)[piece + p * row_step] * (x + q)[column];
          (sum + p * LANES)[l] -= presence * product;
        }
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): it does not see that the first loop clears all that the others read.  */
ROUTINE OUTLINE void
residual_item (int32_t b, const struct residual_args *a, int32_t item)
{
  const double factor = a->factor;
  double squares = 0, sizes = 0;
  struct places at;
  for (int32_t pass = 0; pass < pass_count (b) && find_places (&at, a->matrix.rows, b, a->position_of, item, pass);
       pass++)
    {
      double sum[MAX_BLOCK * LANES];
      EACH_NUMBER (piece_height (b), e)
        sum[e] = 0;
      if (a->x)
        WITH_BLOCK_SIZE (b, subtract_rows, sum, &a->matrix, &at, a->x, item);
      EACH_IN_BLOCK (0, piece_height (b), p)
        {
          /* B comes last: huge terms that cancel would absorb it, and leave a residual of zero.  */
          double *r = sum + p * LANES;
          if (a->b)
            EACH_LANE (l)
              r[l] += (a->b + (int64_t)item * LANES * b + p)[at.given[l]];
          EACH_LANE (l)
            {
              const double counted = r[l] * factor * (1 - smaller (larger (l - at.row[l], 0), 1));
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
    }
  store_sum (a->sums, 0, item, squares);
  store_sum (a->sums, 1, item, sizes);
}
/* NOLINTEND(clang-analyzer-core.*) */

ROUTINE OUTLINE void
correct_item (int32_t b, const struct correct_args *a, int32_t item)
{
  const double weight = a->weight;
  struct places at;
  for (int32_t pass = 0; pass < pass_count (b) && find_places (&at, a->rows, b, a->position_of, item, pass); pass++)
    EACH_IN_BLOCK (0, piece_height (b), p)
      {
        const real *step = (const real *)a->step + p * at.own_step;
        double *x = a->x + (int64_t)item * LANES * b + p, corrected[OWN_LANES];
        EACH_LANE (l)
          corrected[l] = x[at.given[l]] + weight * step[at.own[l]];
        EACH_LANE (l)
          x[at.given[l]] = corrected[l];
      }
}
