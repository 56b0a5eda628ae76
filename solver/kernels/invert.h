/* invert.h - Invert the blocks of a tile in place.  */
#pragma once
#include "slices.h"

ROUTINE INLINE real
magnitude (real x)
{
  return sizeof x == sizeof (float) ? __builtin_fabsf ((float)x) : (real)__builtin_fabs (x);
}

/* In the lanes whose CHOICE is THAT, exchange B numbers at X and Y that lie STEP apart.  */
ROUTINE INLINE void
swap_where (int32_t b, real *x, real *y, int32_t step, const real *choice, real that)
{
  EACH_IN_BLOCK (0, b, i)
    {
      real *left = x + i * step, *right = y + i * step;
      EACH_LANE (l)
        {
          const real old_left = left[l], old_right = right[l];
          left[l] = choice[l] == that ? old_right : old_left;
          right[l] = choice[l] == that ? old_left : old_right;
        }
    }
}

/* Bring the largest element of column C onto the diagonal, and note in CHOICE the row that it came from.  */
ROUTINE INLINE void
choose_pivots (int32_t b, real *tile, int32_t c, real *restrict choice)
{
  real best[OWN_LANES];
  EACH_LANE (l)
    {
      best[l] = 0;
      choice[l] = (real)c;
    }
  EACH_IN_BLOCK (c, b, r)
    {
      const real *element = tile + (c * b + r) * LANES;
      EACH_LANE (l)
        {
          const real size = magnitude (element[l]), old_best = best[l], old_choice = choice[l];
          choice[l] = size > old_best ? (real)r : old_choice;
          best[l] = size > old_best ? size : old_best;
        }
    }
  EACH_IN_BLOCK (c + 1, b, r)
    swap_where (b, tile + c * LANES, tile + r * LANES, b * LANES, choice, (real)r);
}

/* Gauss-Jordan with partial pivoting.  A zero pivot is taken as 1, and counted in its lane of SINGULAR.  */
ROUTINE OUTLINE void
invert (int32_t b, real *tile, real *restrict singular)
{
  slice_buffer choices, column;
  real reciprocal[OWN_LANES];
  EACH_IN_BLOCK (0, b, c)
    {
      choose_pivots (b, tile, c, choices + c * LANES);
      copy (b, column, tile_column (tile, b, c));
      set_zero (b, tile_column (tile, b, c));
      real *diagonal = tile + (c * b + c) * LANES, *divisor = column + c * LANES;
      EACH_LANE (l)
        {
          const real is_zero = divisor[l] == 0 ? 1 : 0;
          singular[l] += is_zero;
          reciprocal[l] = 1 / (divisor[l] + is_zero);
          diagonal[l] = 1;
          divisor[l] = 0;
        }
      EACH_IN_BLOCK (0, b, q)
        {
          real *target = tile_column (tile, b, q), *in_pivot_row = target + c * LANES;
          EACH_LANE (l)
            in_pivot_row[l] *= reciprocal[l];
          EACH_NUMBER (b, e)
            target[e] -= column[e] * in_pivot_row[lane];
        }
    }
  BLOCK_LOOP
  for (int32_t c = b - 2; c >= 0; c--)
    EACH_IN_BLOCK (c + 1, b, r)
      swap_where (b, tile_column (tile, b, c), tile_column (tile, b, r), LANES, choices + c * LANES, (real)r);
}
