/* iterate.h - The kernels that every iteration runs.  interface.h says what each computes.  */
#pragma once
#include "slices.h"

ROUTINE OUTLINE void
sweep_item (int32_t b, const struct sweep_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  slice_buffer sum, change;
  expect_slice (a->rhs, b, s + 1);
  expect_slice (a->out, b, s + 1);
  copy (b, sum, slice_of (a->rhs, b, s));
  if (a->parts & LOWER)
    add_relayed_part (b, sum, m, m->lower, s, a->in, a->relay);
  if (a->parts & UPPER)
    add_relayed_part (b, sum, m, m->upper, s, a->in, a->relay);
  if (a->sums.values)
    {
      subtract (b, change, sum, slice_of (a->in, b, s));
      store_sum (a->sums, 0, s, dot (b, change, change));
    }
  copy (b, slice_of (a->out, b, s), sum);
  announce_slice (a->relay, s);
}

/* The Krylov methods keep their vectors' norms near 1, so these products cannot overflow.  */
ROUTINE INLINE double
unit_dot (int32_t count, const real *x, const real *y)
{
  real sum = 0;
  EACH_SHARED (count, e)
    sum += x[e] * y[e];
  return sum;
}

ROUTINE INLINE void
probe_slice (int32_t b, const real *slice, const void *probe, struct sums sums, int32_t s)
{
  if (!probe)
    return;
  store_sum (sums, 0, s, unit_dot (b * LANES, slice, slice));
  store_sum (sums, 1, s, unit_dot (b * LANES, slice, slice_of (probe, b, s)));
}

ROUTINE OUTLINE void
eisenstat_item (int32_t b, const struct eisenstat_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const real *in = slice_of (a->in, b, s);
  real *t = slice_of (a->t, b, s), *out = slice_of (a->out, b, s);
  slice_buffer sum, old_t;
  expect_slice (a->t, b, s + 1);
  expect_slice (a->in, b, s + 1);
  copy (b, old_t, t);
  subtract (b, sum, old_t, in);
  if (m->diagonal)
    add_tile (b, sum, tile_of (m->diagonal, b, s), old_t, true);
  EACH_NUMBER (b, e)
    sum[e] = -sum[e];
  expect_slice (a->out, b, s);
  if (a->probe)
    expect_slice (a->probe, b, s);
  add_relayed_part (b, sum, m, m->lower, s, a->t, a->relay);
  copy (b, t, sum);
  announce_slice (a->relay, s);
  EACH_NUMBER (b, e)
    out[e] = sum[e] += old_t[e];
  probe_slice (b, sum, a->probe, a->sums, s);
}

ROUTINE OUTLINE void
multiply_item (int32_t b, const struct multiply_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const real *in = slice_of (a->in, b, s);
  slice_buffer sum;
  set_zero (b, sum);
  if (m->diagonal)
    add_tile (b, sum, tile_of (m->diagonal, b, s), in, true);
  add_part (b, sum, m, m->lower, s, a->in);
  add_part (b, sum, m, m->upper, s, a->in);
  subtract (b, sum, in, sum);
  copy (b, slice_of (a->out, b, s), sum);
  probe_slice (b, sum, a->probe, a->sums, s);
}

ROUTINE OUTLINE void
scale_item (int32_t b, const struct scale_args *a, int32_t s)
{
  slice_buffer product;
  apply_tile (b, product, tile_of (a->tiles, b, s), slice_of (a->in, b, s));
  copy (b, slice_of (a->out, b, s), product);
  store_sum (a->sums, 0, s, dot (b, product, product));
}

ROUTINE OUTLINE void
weigh_item (int32_t b, const struct weigh_args *a, int32_t s)
{
  slice_buffer product;
  apply_tile (b, product, tile_of (a->tiles, b, s), slice_of (a->y, b, s));
  store_sum (a->sums, 0, s, dot (b, slice_of (a->x, b, s), product));
}

ROUTINE OUTLINE void
defect_item (int32_t b, const struct defect_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  slice_buffer sum;
  if (a->rhs)
    {
      subtract (b, sum, slice_of (a->rhs, b, s), slice_of (a->x, b, s));
      add_part (b, sum, m, m->lower, s, a->x);
    }
  else
    set_zero (b, sum);
  add_part (b, sum, m, m->upper, s, a->x);
  apply_tile (b, slice_of (a->out, b, s), tile_of (m->pivot, b, s), sum);
}

ROUTINE OUTLINE void
coarsen_item (int32_t b, const struct coarsen_args *a, int32_t s)
{
  slice_buffer sum;
  set_zero (b, sum);
  for (int32_t k = 0; k < MAX_MEMBERS; k++)
    add_rows (b, sum, 1, a->fine, lanes_of (a->members, (int64_t)s * MAX_MEMBERS + k));
  if (a->inverse)
    apply_tile (b, slice_of (a->coarse, b, s), tile_of (a->inverse, b, s), sum);
  else
    copy (b, slice_of (a->coarse, b, s), sum);
}

ROUTINE OUTLINE void
prolong_item (int32_t b, const struct prolong_args *a, int32_t s)
{
  add_rows (b, slice_of (a->fine, b, s), (real)a->weight, a->coarse, lanes_of (a->parents, s));
}

ROUTINE OUTLINE void
dense_item (const struct dense_args *a, int32_t item)
{
  const real *in = a->in, *column = slice_of (a->matrix, a->size, item);
  slice_buffer sum;
  set_zero (1, sum);
  for (int32_t j = 0; j < a->size; j++, column += LANES)
    {
      const real factor = in[j];
      EACH_LANE (l)
        sum[l] += column[l] * factor;
    }
  copy (1, slice_of (a->out, 1, item), sum);
}

ROUTINE INLINE real
weight_of (const struct combine_args *a, int32_t j)
{
  const struct quotient *q = &a->quotients[j];
  const double *s = a->scalars;
  if (!q->under[0])
    return (real)a->weights[j];
  const real weight = (real)(a->weights[j] * s[q->over[0]] * s[q->over[1]] / (s[q->under[0]] * s[q->under[1]]));
  return __builtin_isfinite (weight) ? weight : 0;
}

/* Inlined, it would be jammed with its next call into a loop that does not vectorise.  */
ROUTINE OUTLINE void
add_stretch (real *restrict sum, real weight, const real *term)
{
  EACH_SHARED (STRETCH, e)
    sum[e] += weight * term[e];
}

ROUTINE OUTLINE void
combine_item (const struct combine_args *a, int32_t item)
{
  const int64_t first = (int64_t)item * STRETCH + first_lane ();
  real sum[STRETCH] __attribute__ ((aligned (64)));
  set_zero (STRETCH / LANES, sum);
  for (int32_t j = 0; j < a->count; j++)
    add_stretch (sum, weight_of (a, j), (const real *)a->terms[j] + first);
  if (a->out)
    copy (STRETCH / LANES, (real *)a->out + first, sum);
  if (!a->sums.values)
    return;
  store_sum (a->sums, 0, item, unit_dot (STRETCH, sum, sum));
  for (int32_t j = 0; j < a->probe_count; j++)
    store_sum (a->sums, 1 + j, item, unit_dot (STRETCH, sum, (const real *)a->probes[j] + first));
}
