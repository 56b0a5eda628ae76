/* module.c - The kernels that have one precision, and the module's table.  */
#define LAUNCHER(name) launch_##name
#include "target.h"

/* The index of COLUMN among LENGTH sorted COLUMNS, which hold it.  */
ROUTINE INLINE int32_t
find_sorted (const int32_t *columns, int32_t length, int32_t column)
{
  int32_t found = 0;
  for (; length > 16; length -= length / 2)
    found += columns[found + length / 2] <= column ? length / 2 : 0;
  while (columns[found] != column)
    found++;
  return found;
}

ROUTINE INLINE void
merge_row (int32_t b, int32_t size, const struct merge_args *a, int32_t row, int32_t target_row)
{
  const int32_t ratio = b == size ? 0 : size;
  const int64_t first = a->source.offsets[row], target_first = a->target.offsets[target_row];
  const int32_t length = (int32_t)(a->source.offsets[row + 1] - first);
  const int32_t target_length = (int32_t)(a->target.offsets[target_row + 1] - target_first);
  const struct steps steps = block_steps (a->source.order, b, length);
  for (int32_t k = 0; k < length; k++)
    {
      const int32_t column = a->source.columns[first + k] - a->source.base, group = a->group[column];
      if (group == NO_ROW)
        continue;
      const int64_t slot = target_first + find_sorted (a->target.columns + target_first, target_length, group);
      const double *from = a->source.values + first * b * b + (int64_t)k * steps.block;
      double *to = a->values + slot * size * size;
      if (ratio)
        to += (row - target_row * ratio) * size + column - group * ratio;
      for (int32_t p = 0; p < b; p++)
        for (int32_t q = 0; q < b; q++)
          to[p * b + q] += from[p * steps.row + q * steps.column];
    }
}

ROUTINE OUTLINE void
merge_item (const struct merge_args *a, int32_t item)
{
  const int32_t first = smaller (item * LANES + first_lane (), a->target.rows);
  const int32_t end = smaller (first + OWN_LANES, a->target.rows);
  const int32_t area = a->target.block * a->target.block;
  for (int64_t e = a->target.offsets[first] * area; e < a->target.offsets[end] * area; e++)
    a->values[e] = 0;
  for (int32_t target_row = first; target_row < end; target_row++)
    {
      const int32_t *members = a->members + (int64_t)target_row * MAX_MEMBERS;
      for (int32_t k = 0; k < MAX_MEMBERS && members[k] != NO_ROW; k++)
        if (area == 1)
          merge_row (1, 1, a, members[k], target_row);
        else if (a->source.block == 1)
          merge_row (1, a->target.block, a, members[k], target_row);
        else
          merge_row (a->source.block, a->source.block, a, members[k], target_row);
    }
}

/* Element (P, Q) of block (ROW, COLUMN), which is zero if it is not stored.  */
ROUTINE static double
element (const struct bsr *m, int32_t row, int32_t column, int32_t p, int32_t q)
{
  const int64_t first = m->offsets[row];
  const int32_t length = (int32_t)(m->offsets[row + 1] - first);
  const struct steps steps = block_steps (m->order, m->block, length);
  for (int32_t k = 0; k < length; k++)
    if (m->columns[first + k] - m->base == column)
      return m->values[first * m->block * m->block + (int64_t)k * steps.block + p * steps.row + q * steps.column];
  return 0;
}

/* Judge by the first few blocks of ROW.  */
ROUTINE INLINE bool
is_unsymmetric (const struct bsr *m, int32_t row)
{
  const int64_t first = m->offsets[row], most_blocks = 8;
  for (int64_t k = first; k < m->offsets[row + 1] && k < first + most_blocks; k++)
    {
      const int32_t column = m->columns[k] - m->base;
      for (int32_t p = 0; p < m->block && m->offsets[column + 1] - m->offsets[column] <= LONG_ROW; p++)
        for (int32_t q = 0; q < m->block; q++)
          {
            const double here = element (m, row, column, p, q), mirror = element (m, column, row, q, p);
            const double scale = __builtin_fabs (here) + __builtin_fabs (element (m, row, row, p, p));
            if (__builtin_fabs (here - mirror) > 1e-10 * scale)
              return true;
          }
    }
  return false;
}

ROUTINE OUTLINE void
sample_item (const struct sample_args *a, int32_t item)
{
  const struct bsr *m = &a->matrix;
  int32_t unsymmetric = 0, positive = 0, all = 0;
  int64_t row = (int64_t)(item * LANES + first_lane ()) * a->stride;
  for (int32_t l = 0; l < OWN_LANES && row < m->rows; l++, row += a->stride)
    {
      unsymmetric += is_unsymmetric (m, (int32_t)row);
      for (int32_t p = 0; p < m->block; p++, all++)
        positive += element (m, (int32_t)row, (int32_t)row, p, p) > 0;
    }
  store_sum (a->sums, 0, item, unsymmetric);
  store_sum (a->sums, 1, item, positive);
  store_sum (a->sums, 2, item, all - positive);
}

/* Threads that cannot pool their sums each do the whole item.  */
ROUTINE OUTLINE void
total_item (const struct total_args *a, int32_t item)
{
  const int32_t first = item % a->out.length * TOTAL_WIDTH, count = smaller (TOTAL_WIDTH, a->in.length - first);
  const double *parts = a->in.values + (int64_t)(item / a->out.length) * a->in.length + first;
  double sum = 0;
  LANE_LOOP
  for (int32_t i = first_lane () % THREADS_PER_SUM; i < count; i += THREADS_PER_SUM)
    sum += parts[i];
  a->out.values[item] = pool_sum (sum);
}

ROUTINE OUTLINE void
clear_item (const struct clear_args *a, int32_t item)
{
  const int64_t first = (int64_t)item * STRETCH;
  const int32_t count = a->count - first < STRETCH ? (int32_t)(a->count - first) : STRETCH;
  int32_t *words = a->words + first + first_lane ();
  EACH_SHARED (count - first_lane (), e)
    words[e] = 0;
}

PLAIN_KERNELS (DEFINE_LAUNCHER)

const struct module gcnsolve_module
    = { &single_kernels, &double_kernels, PLAIN_KERNELS (LAUNCHER_ENTRY) choose_colours, MARKS_PER_ITEM, SUMS_PER_ITEM,
#if defined FOR_AMDGCN || defined FOR_NVPTX
        &device_access
#else
  NULL
#endif
      };
