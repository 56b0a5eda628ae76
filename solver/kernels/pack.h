/* pack.h - Copy the rows of a slice from block CSR into tiles.  */
#pragma once
#include "slices.h"

ROUTINE INLINE int32_t
position_of_lane (int32_t s, int32_t l)
{
  return s * LANES + first_lane () + l;
}

/* Copy a block into one lane of a tile.  */
ROUTINE INLINE void
pack_block (int32_t b, real *lane, const double *block, struct steps steps)
{
  UNROLLED (b, q)
    UNROLLED (b, p)
      lane[(q * b + p) * LANES] = (real)block[p * steps.row + q * steps.column];
}

/* How many of a row's columns have positions from FROM up to, but not including, TO.  */
ROUTINE INLINE int32_t
count_between (const int32_t *position_of, const int32_t *columns, int32_t length, int32_t from, int32_t to)
{
  int32_t count = 0;
  for (int32_t k = 0; k < length; k++)
    count += position_of[columns[k]] >= from && position_of[columns[k]] < to;
  return count;
}

/* Make lane L padding in the tiles FIRST to END.  */
ROUTINE OUTLINE void
pad (int32_t b, const struct packed *m, int32_t l, int64_t first, int64_t end)
{
  for (int64_t k = first; k < end; k++)
    {
      lanes_of (m->columns, k)[l] = m->slices * LANES;
      for (int32_t e = 0; e < b * b; e++)
        tile_of (m->tiles, b, k)[e * LANES + l] = 0;
    }
}

/* Copy the row of lane L into the tiles, and its diagonal block into PIVOT.  Only ILU(0) needs the tiles sorted.  */
ROUTINE INLINE void
pack_row (int32_t b, const struct factor_args *a, int32_t s, int32_t l, real *pivot)
{
  const struct packed *m = &a->matrix;
  const int32_t own = position_of_lane (s, l), row = m->row_at[own], boundary = a->split ? own : 0;
  if (row == NO_ROW)
    for (int32_t p = 0; p < b; p++)
      pivot[(p * b + p) * LANES + l] = 1;
  const int64_t first = a->source.offsets[larger (row, 0)], lower = m->lower[s], upper = m->upper[s];
  const int32_t length = (int32_t)(a->source.offsets[row + 1] - first);
  const int32_t *columns = a->source.columns + first, *position_of = m->position_of - a->source.base;
  const double *values = a->source.values + first * b * b;
  const struct steps steps = block_steps (a->source.order, b, length);
  const bool sorts = m->factors != m->tiles && length <= LONG_ROW;
  int32_t below = 0, above = 0;
  for (int32_t k = 0; k < length; k++)
    {
      const int32_t position = position_of[columns[k]];
      real *tile = pivot;
      if (position != own)
        {
          int64_t slot = position < boundary ? lower + below++ : upper + above++;
          if (sorts)
            slot = (position < own ? lower : upper)
                   + count_between (position_of, columns, length, position < own ? 0 : own + 1, position);
          lanes_of (m->columns, slot)[l] = position;
          tile = tile_of (m->tiles, b, slot);
        }
      pack_block (b, tile + l, values + (int64_t)k * steps.block, steps);
    }
  if (lower + below < m->lower[s + 1])
    pad (b, m, l, lower + below, m->lower[s + 1]);
  if (upper + above < m->upper[s + 1])
    pad (b, m, l, upper + above, m->upper[s + 1]);
}

ROUTINE INLINE void
pack_rows (int32_t b, const struct factor_args *a, int32_t s, real *pivot)
{
  const int32_t *rows = a->matrix.row_at + (int64_t)s * LANES;
  const int64_t *offsets = a->source.offsets;
  for (int32_t l = 0; l < OWN_LANES; l++)
    {
      const int32_t soon = larger (rows[smaller (l + 4, LANES - 1)], 0);
      PREFETCH (offsets + larger (rows[smaller (l + 12, LANES - 1)], 0), 1);
      PREFETCH (a->source.columns + offsets[soon], 1);
      PREFETCH (a->source.values + offsets[soon] * b * b,
                sizeof (double) * b * b * (offsets[soon + 1] - offsets[soon]));
      pack_row (b, a, s, l, pivot);
    }
}

ROUTINE OUTLINE void
pack (int32_t b, const struct factor_args *a, int32_t s, real *pivot)
{
  set_zero (b * b, pivot);
  WITH_BLOCK_SIZE (b, pack_rows, a, s, pivot);
}
