/* iterate.h - The kernels that every iteration runs.  interface.h says what each computes.  */
#pragma once
#include "slices.h"

ROUTINE OUTLINE void
sweep_item (const struct sweep_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  slice_buffer sum, change;
  expect_slice (a->rhs, b, s + 1);
  expect_slice (a->out, b, s + 1);
  copy (b, sum, slice_of (a->rhs, b, s));
  if (a->parts & LOWER)
    add_part (sum, m, m->lower, s, a->in);
  if (a->parts & UPPER)
    add_part (sum, m, m->upper, s, a->in);
  if (a->sums.values)
    {
      subtract (b, change, sum, slice_of (a->in, b, s));
      store_sum (a->sums, 0, s, dot (b, change, change));
    }
  copy (b, slice_of (a->out, b, s), sum);
}

ROUTINE OUTLINE void
eisenstat_item (const struct eisenstat_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  const real *in = slice_of (a->in, b, s);
  real *t = slice_of (a->t, b, s), *out = slice_of (a->out, b, s);
  slice_buffer sum;
  expect_slice (a->t, b, s + 1);
  expect_slice (a->in, b, s + 1);
  copy (b, sum, t);
  if (m->diagonal)
    add_tile (b, sum, tile_of (m->diagonal, b, s), t, true);
  EACH_NUMBER (b, e)
    sum[e] = in[e] - sum[e];
  expect_slice (a->out, b, s);
  add_part (sum, m, m->lower, s, a->t);
  EACH_NUMBER (b, e)
    {
      out[e] = t[e] + sum[e];
      t[e] = sum[e];
    }
}

ROUTINE OUTLINE void
multiply_item (const struct multiply_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  const real *in = slice_of (a->in, b, s);
  slice_buffer sum;
  set_zero (b, sum);
  if (m->diagonal)
    add_tile (b, sum, tile_of (m->diagonal, b, s), in, true);
  add_part (sum, m, m->lower, s, a->in);
  add_part (sum, m, m->upper, s, a->in);
  subtract (b, slice_of (a->out, b, s), in, sum);
}

ROUTINE OUTLINE void
scale_item (const struct scale_args *a, int32_t s)
{
  const int32_t b = a->block;
  slice_buffer product;
  apply_tile (b, product, tile_of (a->tiles, b, s), slice_of (a->in, b, s));
  copy (b, slice_of (a->out, b, s), product);
  store_sum (a->sums, 0, s, dot (b, product, product));
}

ROUTINE OUTLINE void
weigh_item (const struct weigh_args *a, int32_t s)
{
  const int32_t b = a->block;
  slice_buffer product;
  apply_tile (b, product, tile_of (a->tiles, b, s), slice_of (a->y, b, s));
  store_sum (a->sums, 0, s, dot (b, slice_of (a->x, b, s), product));
}

ROUTINE OUTLINE void
defect_item (const struct defect_args *a, int32_t s)
{
  const struct packed *m = &a->matrix;
  const int32_t b = m->block;
  slice_buffer sum;
  if (a->rhs)
    {
      subtract (b, sum, slice_of (a->rhs, b, s), slice_of (a->x, b, s));
      add_part (sum, m, m->lower, s, a->x);
    }
  else
    set_zero (b, sum);
  add_part (sum, m, m->upper, s, a->x);
  apply_tile (b, slice_of (a->out, b, s), tile_of (m->pivot, b, s), sum);
}

ROUTINE OUTLINE void
coarsen_item (const struct coarsen_args *a, int32_t s)
{
  const int32_t b = a->block;
  slice_buffer sum;
  set_zero (b, sum);
  for (int32_t k = 0; k < MAX_MEMBERS; k++)
    add_rows (b, sum, 1, a->fine, a->members + ((int64_t)s * MAX_MEMBERS + k) * LANES);
  if (a->inverse)
    apply_tile (b, slice_of (a->coarse, b, s), tile_of (a->inverse, b, s), sum);
  else
    copy (b, slice_of (a->coarse, b, s), sum);
}

ROUTINE OUTLINE void
prolong_item (const struct prolong_args *a, int32_t s)
{
  add_rows (a->block, slice_of (a->fine, a->block, s), (real)a->weight, a->coarse, a->parents + (int64_t)s * LANES);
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

/* The Krylov methods keep their vectors' norms near 1, so these products cannot overflow.  */
ROUTINE INLINE double
stretch_dot (const real *x, const real *y)
{
  real sum = 0;
  EACH_OF (STRETCH, e)
    sum += x[e] * y[e];
  return sum;
}

ROUTINE OUTLINE void
combine_item (const struct combine_args *a, int32_t item)
{
  const int64_t first = (int64_t)item * STRETCH;
  real sum[STRETCH] __attribute__ ((aligned (64)));
  set_zero (STRETCH / LANES, sum);
  for (int32_t j = 0; j < a->count; j++)
    {
      const real weight = (real)a->weights[j], *term = (const real *)a->terms[j] + first;
      EACH_OF (STRETCH, e)
        sum[e] += weight * term[e];
    }
  if (a->out)
    copy (STRETCH / LANES, (real *)a->out + first, sum);
  if (!a->sums.values)
    return;
  store_sum (a->sums, 0, item, stretch_dot (sum, sum));
  for (int32_t j = 0; j < a->probe_count; j++)
    store_sum (a->sums, 1 + j, item, stretch_dot (sum, (const real *)a->probes[j] + first));
}
