/* slices.h - Arithmetic on one slice of a vector, in the precision `real`.  */
#pragma once
#include "target.h"

typedef real slice_buffer[MAX_BLOCK * LANES] __attribute__ ((aligned (64)));

/* These two start at the thread's first lane.  */
ROUTINE INLINE real *
slice_of (const void *vector, int32_t b, int32_t slice)
{
  return (real *)vector + (int64_t)slice * b * LANES + first_lane ();
}

ROUTINE INLINE real *
tile_of (const void *tiles, int32_t b, int64_t tile)
{
  return (real *)tiles + tile * b * b * LANES + first_lane ();
}

ROUTINE INLINE real *
tile_column (const real *tile, int32_t b, int32_t q)
{
  return (real *)tile + q * b * LANES;
}

/* Stages are too short for a CPU to notice by itself that the next slice will be wanted.  */
ROUTINE INLINE void
expect_slice (const void *vector, int32_t b, int32_t slice)
{
  PREFETCH (slice_of (vector, b, slice), b > 1 ? sizeof (real) * b * LANES : 0);
}

/* These work on ROWS rows of 64 numbers.  */
#define EACH_NUMBER(rows, e)                                                                                           \
  BLOCK_LOOP for (int32_t row_start = 0; row_start < (rows) * LANES; row_start += LANES)                               \
      NUMBER_LOOP for (int32_t lane = 0, e = row_start; lane < OWN_LANES; lane++, e++)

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
add_product (int32_t b, int32_t lanes, real *restrict sum, const real *tile, const real *x, bool gathers,
             const int32_t *positions)
{
  EACH_OF (lanes, l)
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

/* The same for COUNT tiles in a row.  If they are part of a STREAM, a CPU takes a few lanes at a time, and asks for the
   memory ahead in between.  */
ROUTINE INLINE void
add_products (int32_t b, real *restrict sum, const real *tiles, int32_t count, const real *x, bool gathers,
              const int32_t *columns, bool streams)
{
  const int32_t lanes = b > 1 ? LANES_AT_ONCE : OWN_LANES;
  const int32_t ahead = larger (b * b * LANES, PREFETCH_DISTANCE / sizeof (real));
  for (int64_t k = 0; k < count; k++)
    for (int32_t first = 0; first < OWN_LANES; first += lanes)
      {
        const real *tile = tiles + k * b * b * LANES;
        const int32_t *positions = gathers ? columns + k * LANES + first : NULL;
        if (b > 1 && streams)
          PREFETCH (tile + b * b * first + ahead, sizeof (real) * b * b * lanes);
        if (b > 1 && gathers)
          PREFETCH (positions + 4 * LANES, sizeof (int32_t) * lanes);
        add_product (b, lanes, sum + first, tile + first, gathers ? x : x + first, gathers, positions);
      }
}

ROUTINE OUTLINE void
add_tile (int32_t b, real *restrict sum, const real *tile, const real *x, bool streams)
{
  WITH_BLOCK_SIZE (b, add_products, sum, tile, 1, x, false, NULL, streams);
}

/* The same for a thread with one lane, whose time goes into waiting for memory.  So it asks for as many tiles as its
   registers hold, and for the columns after those, before it needs any.  It does not read the padding of a short row.
 */
ROUTINE INLINE void
add_products_of_lane (int32_t b, real *restrict sum, const real *tiles, int32_t count, const real *x,
                      const int32_t *columns, struct relay relay, int32_t ghost)
{
  const int32_t group = larger (smaller (TILE_BYTES_AT_ONCE / (b * b * sizeof (real)), MOST_TILES_AT_ONCE), 1);
  int32_t positions[MOST_TILES_AT_ONCE], next[MOST_TILES_AT_ONCE];
  UNROLLED (group, g)
    next[g] = g < count ? columns[g * LANES] : ghost;
  for (int32_t k = 0; k < count && (k == 0 || next[0] != ghost); k += group)
    {
      real held[MOST_TILES_AT_ONCE][MAX_BLOCK * MAX_BLOCK * LANES], rows[MOST_TILES_AT_ONCE][MAX_BLOCK * LANES];
      UNROLLED (group, g)
        {
          set_zero (b * b, held[g]);
          if (k == 0 ? g < count : next[g] != ghost)
            EACH_NUMBER (b *b, e)
              held[g][e] = LOAD_ONCE (tiles + (int64_t)(k + g) * b * b * LANES + e);
        }
      UNROLLED (group, g)
        {
          positions[g] = next[g];
          next[g] = k + group + g < count ? columns[(int64_t)(k + group + g) * LANES] : ghost;
        }
      for (bool is_ready = !relay.marks; !is_ready;)
        {
          is_ready = true;
          UNROLLED (group, g)
            is_ready &= is_solved (relay, positions[g]) | (positions[g] == ghost);
        }
      UNROLLED (group, g)
        EACH_NUMBER (b, e)
          rows[g][e] = LOAD_AFTER_MARK (x + vector_index (positions[g], b) + e);
      UNROLLED (group, g)
        add_product (b, 1, sum, held[g], rows[g], false, NULL);
    }
}

/* SUM += a slice of L or U, whichever STARTS belongs to, times the vector X.  */
ROUTINE OUTLINE void
add_relayed_part (int32_t b, real *restrict sum, const struct packed *m, const int64_t *starts, int32_t slice,
                  const real *x, struct relay relay)
{
  const int32_t count = (int32_t)(starts[slice + 1] - starts[slice]);
  const real *tiles = tile_of (m->tiles, b, starts[slice]);
  const int32_t *columns = lanes_of (m->columns, starts[slice]);
  if (OWN_LANES == 1)
    add_products_of_lane (b, sum, tiles, count, x, columns, relay, m->slices * LANES);
  else
    WITH_BLOCK_SIZE (b, add_products, sum, tiles, count, x, true, columns, true);
}

ROUTINE INLINE void
add_part (int32_t b, real *restrict sum, const struct packed *m, const int64_t *starts, int32_t slice, const real *x)
{
  add_relayed_part (b, sum, m, starts, slice, x, (struct relay){ 0 });
}

/* OUT = TILE * X.  */
ROUTINE INLINE void
apply_tile (int32_t b, real *restrict out, const real *tile, const real *x)
{
  set_zero (b, out);
  add_tile (b, out, tile, x, false);
}

/* SUM += WEIGHT times the rows of X at POSITIONS.  */
ROUTINE INLINE void
add_rows (int32_t b, real *restrict sum, real weight, const real *x, const int32_t *positions)
{
  EACH_IN_BLOCK (0, b, q)
    EACH_LANE (l)
      (sum + q * LANES)[l] += weight * (x + q * LANES)[vector_index (positions[l], b)];
}
