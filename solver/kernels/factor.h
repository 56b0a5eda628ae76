/* factor.h - Numeric set-up in one pass over the matrix: pack a slice, eliminate with the colours before it, invert
   its pivots and divide by them.  It works in place, as a wave's whole stack is the size of one large tile.  */
#pragma once
#include "invert.h"
#include "pack.h"

/* The block in TILE of the row at POSITION, whoever owns its lane.  */
ROUTINE INLINE const real *
block_of (const void *tiles, int32_t b, int64_t tile, uint32_t position)
{
  return (const real *)tiles + tile * b * b * LANES + position % LANES;
}

/* Fetch column Q of each lane's block.  A lane with none gets zeros.  */
ROUTINE INLINE void
fetch_column (int32_t b, real *restrict column, const real *const *blocks, int32_t q)
{
  for (int32_t l = 0; l < OWN_LANES; l++)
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
eliminate_diagonal (int32_t b, const struct packed *m, int32_t s, int64_t k, real *pivot)
{
  const real *mirrors[OWN_LANES];
  for (int32_t l = 0; l < OWN_LANES; l++)
    {
      const uint32_t j = (uint32_t)lanes_of (m->columns, k)[l];
      mirrors[l] = NULL;
      for (int64_t slot = m->upper[j / LANES], end = upper_end (m, j); slot < end; slot++)
        if (m->columns[slot * LANES + j % LANES] == position_of_lane (s, l))
          mirrors[l] = block_of (m->tiles, b, slot, j);
    }
  EACH_IN_BLOCK (0, b, q)
    {
      slice_buffer column;
      WITH_BLOCK_SIZE (b, fetch_column, column, mirrors, q);
      add_tile (b, tile_column (pivot, b, q), tile_of (m->tiles, b, k), column, false);
    }
}

/* The block of lane L whose column is at POSITION, or NULL.  *CURSOR moves along the row, first in L and then in U,
   so positions must be asked for in rising order.  */
ROUTINE INLINE real *
seek_block (int32_t b, const struct packed *m, int32_t s, int32_t l, int32_t position, int64_t *cursor)
{
  const bool is_upper = position > position_of_lane (s, l);
  const int64_t end = is_upper ? m->upper[s + 1] : m->lower[s + 1];
  if (is_upper && *cursor < m->upper[s])
    *cursor = m->upper[s];
  while (*cursor < end && lanes_of (m->columns, *cursor)[l] < position)
    ++*cursor;
  return *cursor < end && lanes_of (m->columns, *cursor)[l] == position ? tile_of (m->factors, b, *cursor) + l : NULL;
}

/* ILU(0): A_ic += A_ij U_jc for each column c that rows i and j share.  */
ROUTINE OUTLINE void
eliminate_row (int32_t b, const struct packed *m, int32_t s, int64_t k, real *pivot)
{
  const int32_t ghost = m->slices * LANES;
  int64_t cursors[OWN_LANES];
  for (int32_t l = 0; l < OWN_LANES; l++)
    cursors[l] = k;
  for (int32_t round = 0, more = true; more; round++)
    {
      const real *sources[OWN_LANES];
      real *targets[OWN_LANES];
      more = false;
      for (int32_t l = 0; l < OWN_LANES; l++)
        {
          const uint32_t j = (uint32_t)lanes_of (m->columns, k)[l];
          const int64_t slot = m->upper[j / LANES] + round;
          const int32_t c = slot < upper_end (m, j) ? m->columns[slot * LANES + j % LANES] : ghost;
          more |= c != ghost;
          targets[l] = c == ghost                     ? NULL
                       : c == position_of_lane (s, l) ? pivot + l
                                                      : seek_block (b, m, s, l, c, &cursors[l]);
          sources[l] = targets[l] ? block_of (m->factors, b, slot, j) : NULL;
        }
      for (int32_t q = 0; more && q < b; q++)
        {
          slice_buffer column, product;
          fetch_column (b, column, sources, q);
          apply_tile (b, product, tile_of (m->factors, b, k), column);
          for (int32_t l = 0; l < OWN_LANES; l++)
            if (targets[l])
              EACH_IN_BLOCK (0, b, p)
                targets[l][(q * b + p) * LANES] += product[p * LANES + l];
        }
    }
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

/* Turn PIVOT from the diagonal of A into that of ILU(0), and form its factors.  */
ROUTINE INLINE void
eliminate_rows (int32_t b, const struct packed *m, int32_t s, real *pivot)
{
  for (int64_t k = m->lower[s]; k < m->lower[s + 1]; k++)
    copy (b * b, tile_of (m->factors, b, k), tile_of (m->tiles, b, k));
  for (int64_t k = m->upper[s]; k < m->upper[s + 1]; k++)
    copy (b * b, tile_of (m->factors, b, k), tile_of (m->tiles, b, k));
  if (m->lower[s + 1] - m->lower[s] + m->upper[s + 1] - m->upper[s] <= LONG_ROW)
    for (int64_t k = m->lower[s]; k < m->lower[s + 1]; k++)
      eliminate_row (b, m, s, k, pivot);
}

ROUTINE INLINE void
divide_slice (int32_t b, const struct packed *m, int32_t s, const real *inverse)
{
  divide (b, inverse, m->tiles, m->lower[s], m->lower[s + 1]);
  divide (b, inverse, m->tiles, m->upper[s], m->upper[s + 1]);
  if (m->factors != m->tiles)
    {
      divide (b, inverse, m->factors, m->lower[s], m->lower[s + 1]);
      divide (b, inverse, m->factors, m->upper[s], m->upper[s + 1]);
    }
  if (!m->diagonal)
    return;
  divide (b, inverse, m->diagonal, s, s + 1);
  EACH_IN_BLOCK (0, b, p)
    {
      real *element = tile_of (m->diagonal, b, s) + (p * b + p) * LANES;
      EACH_LANE (l)
        element[l] += 1;
    }
}

ROUTINE OUTLINE void
factor_item (int32_t b, const struct factor_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const bool has_factors = m->factors != m->tiles;
  real *stored = tile_of (m->inverse, b, s);
  pack (b, a, s, stored);
  if (m->diagonal)
    copy (b * b, tile_of (m->diagonal, b, s), stored);
  if (has_factors)
    eliminate_rows (b, m, s, stored);

  /* A thread with one lane has registers for its pivot.  */
  real registers[OWN_LANES == 1 ? MAX_BLOCK * MAX_BLOCK * LANES : 1], *pivot = OWN_LANES == 1 ? registers : stored;
  if (OWN_LANES == 1)
    copy (b * b, pivot, stored);
  for (int64_t k = m->lower[s]; m->diagonal && !has_factors && k < m->lower[s + 1]; k++)
    eliminate_diagonal (b, m, s, k, pivot);
  if (m->pivot)
    copy (b * b, tile_of (m->pivot, b, s), pivot);
  real singular[OWN_LANES];
  set_zero (1, singular);
  invert (b, pivot, singular);
  if (OWN_LANES == 1)
    copy (b * b, stored, pivot);
  divide_slice (b, m, s, pivot);

  const int32_t *rows = lanes_of (m->row_at, s);
  int32_t culprit = 0;
  EACH_LANE (l)
    culprit = larger (culprit, (rows[l] + 1) * smaller ((int32_t)singular[l], 1));
  store_pooled (a->sums, 0, s, pool_largest (culprit));
}
