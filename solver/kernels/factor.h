/* factor.h - Numeric set-up in one pass over the matrix: pack a slice, eliminate with the colours before it, invert
   its pivots and divide by them.  It works in place, as a wave's whole stack is the size of one large tile.  */
#pragma once
#include "slices.h"

ROUTINE INLINE real
magnitude (real x)
{
  return sizeof x == sizeof (float) ? __builtin_fabsf ((float)x) : (real)__builtin_fabs (x);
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

/* Copy the row of lane L into the tiles, and its diagonal block into PIVOT.  Only ILU(0) needs the tiles sorted.  */
ROUTINE INLINE void
pack_row (int32_t b, const struct factor_args *a, int32_t s, int32_t l, real *pivot)
{
  const struct packed *m = &a->matrix;
  const int32_t own = s * LANES + l, row = m->row_at[own], boundary = a->split ? own : 0;
  if (row == NO_ROW)
    {
      for (int32_t p = 0; p < b; p++)
        pivot[(p * b + p) * LANES + l] = 1;
      return;
    }
  const int64_t first = a->source.offsets[row], lower = m->lower[s], upper = m->upper[s];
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
          m->columns[slot * LANES + l] = position;
          tile = tile_of (m->tiles, b, slot);
        }
      pack_block (b, tile + l, values + (int64_t)k * steps.block, steps);
    }
}

ROUTINE INLINE void
pack_rows (int32_t b, const struct factor_args *a, int32_t s, real *pivot)
{
  const int32_t *rows = a->matrix.row_at + (int64_t)s * LANES;
  const int64_t *offsets = a->source.offsets;
  for (int32_t l = 0; l < LANES; l++)
    {
      const int32_t soon = larger (rows[smaller (l + 4, LANES - 1)], 0);
      PREFETCH (offsets + larger (rows[smaller (l + 12, LANES - 1)], 0), 1);
      PREFETCH (a->source.columns + offsets[soon], 1);
      PREFETCH (a->source.values + offsets[soon] * b * b,
                sizeof (double) * b * b * (offsets[soon + 1] - offsets[soon]));
      pack_row (b, a, s, l, pivot);
    }
}

/* Make the tiles FIRST to END all padding.  */
ROUTINE INLINE void
blank_tiles (const struct packed *m, int64_t first, int64_t end)
{
  const int32_t b = m->block, ghost = m->slices * LANES;
  for (int64_t k = first; k < end; k++)
    {
      int32_t *columns = m->columns + k * LANES;
      set_zero (b * b, tile_of (m->tiles, b, k));
      EACH_LANE (l)
        columns[l] = ghost;
    }
}

ROUTINE OUTLINE void
pack (const struct factor_args *a, int32_t s, real *pivot)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  blank_tiles (m, m->lower[s], m->lower[s + 1]);
  blank_tiles (m, m->upper[s], m->upper[s + 1]);
  set_zero (b * b, pivot);
  WITH_BLOCK_SIZE (b, pack_rows, a, s, pivot);
}

/* Fetch column Q of each lane's block.  A lane with none gets zeros.  */
ROUTINE INLINE void
fetch_column (int32_t b, real *restrict column, const real *const *blocks, int32_t q)
{
  for (int32_t l = 0; l < LANES; l++)
    UNROLLED (b, p)
      column[p * LANES + l] = blocks[l] ? blocks[l][(q * b + p) * LANES] : 0;
}

/* The end of the tiles of U that take part in elimination, for the row at POSITION.  Leaving out a long row's only
   makes the factorisation more incomplete.  */
ROUTINE INLINE int64_t
upper_end (const struct packed *m, uint32_t position)
{
  const int64_t *range = m->upper + position / LANES;
  return range[1] - range[0] > LONG_ROW ? range[0] : range[1];
}

/* DILU: E_i += A_ij U_ji for the block A_ij that each lane has in tile K of L.  */
ROUTINE OUTLINE void
eliminate_diagonal (const struct packed *m, int32_t s, int64_t k, real *pivot)
{
  const int32_t b = m->block;
  const real *mirrors[LANES];
  for (int32_t l = 0; l < LANES; l++)
    {
      const uint32_t j = (uint32_t)m->columns[k * LANES + l];
      mirrors[l] = NULL;
      for (int64_t slot = m->upper[j / LANES], end = upper_end (m, j); slot < end; slot++)
        if (m->columns[slot * LANES + j % LANES] == s * LANES + l)
          mirrors[l] = tile_of (m->tiles, b, slot) + j % LANES;
    }
  for (int32_t q = 0; q < b; q++)
    {
      slice_buffer column;
      WITH_BLOCK_SIZE (b, fetch_column, column, mirrors, q);
      add_tile (b, slice_of (pivot, b, q), tile_of (m->tiles, b, k), column, false);
    }
}

/* The block of lane L whose column is at POSITION, or NULL.  *CURSOR moves along the row, first in L and then in U,
   so positions must be asked for in rising order.  */
ROUTINE INLINE real *
seek_block (const struct packed *m, int32_t s, int32_t l, int32_t position, int64_t *cursor)
{
  const bool is_upper = position > s * LANES + l;
  const int64_t end = is_upper ? m->upper[s + 1] : m->lower[s + 1];
  if (is_upper && *cursor < m->upper[s])
    *cursor = m->upper[s];
  while (*cursor < end && m->columns[*cursor * LANES + l] < position)
    ++*cursor;
  return *cursor < end && m->columns[*cursor * LANES + l] == position ? tile_of (m->factors, m->block, *cursor) + l
                                                                      : NULL;
}

/* ILU(0): A_ic += A_ij U_jc for each column c that rows i and j share.  */
ROUTINE OUTLINE void
eliminate_row (const struct packed *m, int32_t s, int64_t k, real *pivot)
{
  const int32_t b = m->block, ghost = m->slices * LANES;
  int64_t cursors[LANES];
  for (int32_t l = 0; l < LANES; l++)
    cursors[l] = k;
  for (int32_t round = 0, more = true; more; round++)
    {
      const real *sources[LANES];
      real *targets[LANES];
      more = false;
      for (int32_t l = 0; l < LANES; l++)
        {
          const uint32_t j = (uint32_t)m->columns[k * LANES + l];
          const int64_t slot = m->upper[j / LANES] + round;
          const int32_t c = slot < upper_end (m, j) ? m->columns[slot * LANES + j % LANES] : ghost;
          more |= c != ghost;
          targets[l] = c == ghost ? NULL : c == s * LANES + l ? pivot + l : seek_block (m, s, l, c, &cursors[l]);
          sources[l] = targets[l] ? tile_of (m->factors, b, slot) + j % LANES : NULL;
        }
      for (int32_t q = 0; more && q < b; q++)
        {
          slice_buffer column, product;
          fetch_column (b, column, sources, q);
          apply_tile (b, product, tile_of (m->factors, b, k), column);
          for (int32_t l = 0; l < LANES; l++)
            for (int32_t p = 0; targets[l] && p < b; p++)
              targets[l][(q * b + p) * LANES] += product[p * LANES + l];
        }
    }
}

/* In the lanes whose CHOICE is THAT, exchange B numbers at X and Y that lie STEP apart.  */
ROUTINE INLINE void
swap_where (int32_t b, real *x, real *y, int32_t step, const real *choice, real that)
{
  for (int32_t i = 0; i < b; i++, x += step, y += step)
    EACH_LANE (l)
      {
        const real old_x = x[l], old_y = y[l];
        x[l] = choice[l] == that ? old_y : old_x;
        y[l] = choice[l] == that ? old_x : old_y;
      }
}

/* Bring the largest element of column C onto the diagonal, and note in CHOICE the row that it came from.  */
ROUTINE INLINE void
choose_pivots (int32_t b, real *tile, int32_t c, real *restrict choice)
{
  real best[LANES];
  EACH_LANE (l)
    {
      best[l] = 0;
      choice[l] = (real)c;
    }
  for (int32_t r = c; r < b; r++)
    {
      const real *element = tile + (c * b + r) * LANES;
      EACH_LANE (l)
        {
          const real size = magnitude (element[l]), old_best = best[l], old_choice = choice[l];
          choice[l] = size > old_best ? (real)r : old_choice;
          best[l] = size > old_best ? size : old_best;
        }
    }
  for (int32_t r = c + 1; r < b; r++)
    swap_where (b, tile + c * LANES, tile + r * LANES, b * LANES, choice, (real)r);
}

/* Gauss-Jordan with partial pivoting.  A zero pivot is taken as 1, and counted in its lane of SINGULAR.  */
ROUTINE OUTLINE void
invert (int32_t b, real *tile, real *restrict singular)
{
  slice_buffer choices, column;
  real reciprocal[LANES];
  for (int32_t c = 0; c < b; c++)
    {
      choose_pivots (b, tile, c, choices + c * LANES);
      copy (b, column, slice_of (tile, b, c));
      set_zero (b, slice_of (tile, b, c));
      real *diagonal = tile + (c * b + c) * LANES, *divisor = column + c * LANES;
      EACH_LANE (l)
        {
          const real is_zero = divisor[l] == 0 ? 1 : 0;
          singular[l] += is_zero;
          reciprocal[l] = 1 / (divisor[l] + is_zero);
          diagonal[l] = 1;
          divisor[l] = 0;
        }
      for (int32_t q = 0; q < b; q++)
        {
          real *target = slice_of (tile, b, q), *in_pivot_row = target + c * LANES;
          EACH_LANE (l)
            in_pivot_row[l] *= reciprocal[l];
          EACH_NUMBER (b, e)
            target[e] -= column[e] * in_pivot_row[lane];
        }
    }
  for (int32_t c = b - 2; c >= 0; c--)
    for (int32_t r = c + 1; r < b; r++)
      swap_where (b, slice_of (tile, b, c), slice_of (tile, b, r), LANES, choices + c * LANES, (real)r);
}

/* Multiply the tiles FIRST to END by -INVERSE.  */
ROUTINE OUTLINE void
divide (int32_t b, const real *inverse, void *tiles, int64_t first, int64_t end)
{
  for (real *column = tile_of (tiles, b, first); column < tile_of (tiles, b, end); column += b * LANES)
    {
      slice_buffer product;
      apply_tile (b, product, inverse, column);
      EACH_NUMBER (b, e)
        column[e] = -product[e];
    }
}

/* Turn PIVOT from the diagonal of A into that of DILU or ILU(0).  */
ROUTINE INLINE void
eliminate (const struct packed *m, int32_t s, real *pivot)
{
  const int32_t b = m->block;
  const bool has_factors = m->factors != m->tiles;
  copy (b * b, tile_of (m->diagonal, b, s), pivot);
  for (int64_t k = m->lower[s]; has_factors && k < m->lower[s + 1]; k++)
    copy (b * b, tile_of (m->factors, b, k), tile_of (m->tiles, b, k));
  for (int64_t k = m->upper[s]; has_factors && k < m->upper[s + 1]; k++)
    copy (b * b, tile_of (m->factors, b, k), tile_of (m->tiles, b, k));
  for (int64_t k = m->lower[s]; k < m->lower[s + 1]; k++)
    if (has_factors && m->lower[s + 1] - m->lower[s] + m->upper[s + 1] - m->upper[s] <= LONG_ROW)
      eliminate_row (m, s, k, pivot);
    else if (!has_factors)
      eliminate_diagonal (m, s, k, pivot);
}

ROUTINE OUTLINE void
factor_item (const struct factor_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  real *pivot = tile_of (m->inverse, b, s), singular[LANES];
  pack (a, s, pivot);
  if (m->diagonal)
    eliminate (m, s, pivot);
  if (m->pivot)
    copy (b * b, tile_of (m->pivot, b, s), pivot);
  set_zero (1, singular);
  invert (b, pivot, singular);

  divide (b, pivot, m->tiles, m->lower[s], m->lower[s + 1]);
  divide (b, pivot, m->tiles, m->upper[s], m->upper[s + 1]);
  if (m->factors != m->tiles)
    {
      divide (b, pivot, m->factors, m->lower[s], m->lower[s + 1]);
      divide (b, pivot, m->factors, m->upper[s], m->upper[s + 1]);
    }
  if (m->diagonal)
    {
      divide (b, pivot, m->diagonal, s, s + 1);
      for (int32_t p = 0; p < b; p++)
        {
          real *element = tile_of (m->diagonal, b, s) + (p * b + p) * LANES;
          EACH_LANE (l)
            element[l] += 1;
        }
    }

  const int32_t *rows = m->row_at + (int64_t)s * LANES;
  int32_t culprit = 0;
  EACH_LANE (l)
    culprit = larger (culprit, (rows[l] + 1) * smaller ((int32_t)singular[l], 1));
  store_sum (a->sums, 0, s, culprit);
}
