/* slices.h - Arithmetic on one slice of a vector, in the precision `real`.  */
#pragma once
#include "target.h"

typedef real slice_buffer[MAX_BLOCK * LANES] __attribute__ ((aligned (64)));

ROUTINE INLINE real *
slice_of (const void *vector, int32_t b, int32_t slice)
{
  return (real *)vector + (int64_t)slice * b * LANES;
}

ROUTINE INLINE real *
tile_of (const void *tiles, int32_t b, int64_t tile)
{
  return (real *)tiles + tile * b * b * LANES;
}

/* These work on ROWS rows of 64 numbers.  */
#define EACH_NUMBER(rows, e)                                                                                           \
  for (int32_t row_start = 0; row_start < (rows) * LANES; row_start += LANES)                                          \
  PRAGMA (GCC ivdep) for (int32_t lane = 0, e = row_start; lane < LANES; lane++, e++)

ROUTINE INLINE void
set_zero (int32_t rows, real *out)
{
  EACH_NUMBER (rows, e)
    out[e] = 0;
}

ROUTINE INLINE void
copy (int32_t rows, real *out, const real *in)
{
  EACH_NUMBER (rows, e)
    out[e] = in[e];
}

ROUTINE INLINE void
subtract (int32_t rows, real *out, const real *left, const real *right)
{
  EACH_NUMBER (rows, e)
    out[e] = left[e] - right[e];
}

/* Products are formed in double precision, as those of unscaled numbers may not fit a float.  */
ROUTINE INLINE double
dot (int32_t rows, const real *x, const real *y)
{
  double sum = 0;
  EACH_NUMBER (rows, e)
    sum += (double)x[e] * y[e];
  return sum;
}

/* SUM += TILE * X, where a lane's unknowns are in its own lane of X, or else in the rows that POSITIONS names.  */
ROUTINE INLINE void
add_product (int32_t b, real *restrict sum, const real *tile, const real *x, bool gathers, const int32_t *positions)
{
  EACH_LANE (l)
    {
      const int32_t first = gathers ? vector_index (positions[l], b) : l;
      real total[MAX_BLOCK];
      UNROLLED (b, p)
        total[p] = sum[p * LANES + l];
      UNROLLED (b, q)
        {
          const real factor = (x + q * LANES)[first];
          UNROLLED (b, p)
            total[p] += tile[(q * b + p) * LANES + l] * factor;
        }
      UNROLLED (b, p)
        sum[p * LANES + l] = total[p];
    }
}

ROUTINE OUTLINE void
add_tile (int32_t b, real *restrict sum, const real *tile, const real *x)
{
  WITH_BLOCK_SIZE (b, add_product, sum, tile, x, false, NULL);
}

ROUTINE INLINE void
add_gathered (int32_t b, real *restrict sum, const real *tiles, const int32_t *columns, int32_t count, const real *x)
{
  for (int32_t k = 0; k < count; k++)
    add_product (b, sum, tile_of (tiles, b, k), x, true, columns + (int64_t)k * LANES);
}

/* SUM += a slice of L or U, whichever STARTS belongs to, times the vector X.  */
ROUTINE OUTLINE void
add_part (real *restrict sum, const struct packed *m, const int64_t *starts, int32_t slice, const real *x)
{
  const int32_t b = m->block, count = (int32_t)(starts[slice + 1] - starts[slice]);
  const real *tiles = tile_of (m->tiles, b, starts[slice]);
  const int32_t *columns = m->columns + starts[slice] * LANES;
  WITH_BLOCK_SIZE (b, add_gathered, sum, tiles, columns, count, x);
}

/* OUT = TILE * X.  */
ROUTINE INLINE void
apply_tile (int32_t b, real *restrict out, const real *tile, const real *x)
{
  set_zero (b, out);
  add_tile (b, out, tile, x);
}

/* SUM += WEIGHT times the rows of X at POSITIONS.  */
ROUTINE INLINE void
add_rows (int32_t b, real *restrict sum, real weight, const real *x, const int32_t *positions)
{
  for (int32_t q = 0; q < b; q++, sum += LANES, x += LANES)
    EACH_LANE (l)
      sum[l] += weight * x[vector_index (positions[l], b)];
}
