/* module.c - The kernels that have one precision, and the module's way to its device's memory.  */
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
  const int32_t first = item * LANES, end = smaller (first + LANES, a->target.rows);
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
ROUTINE OUTLINE double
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

ROUTINE OUTLINE void
sample_item (const struct sample_args *a, int32_t item)
{
  const struct bsr *m = &a->matrix;
  const int32_t row = item * a->stride, most_blocks = 8;
  const int64_t first = m->offsets[row];
  int32_t unsymmetric = 0, positive = 0;
  for (int32_t p = 0; p < m->block; p++)
    {
      positive += element (m, row, row, p, p) > 0;
      for (int64_t k = first; k < m->offsets[row + 1] && k < first + most_blocks && !unsymmetric; k++)
        for (int32_t q = 0; q < m->block; q++)
          {
            const int32_t column = m->columns[k] - m->base;
            if (m->offsets[column + 1] - m->offsets[column] > LONG_ROW)
              break;
            const double here = element (m, row, column, p, q), mirror = element (m, column, row, q, p);
            const double scale = __builtin_fabs (here) + __builtin_fabs (element (m, row, row, p, p));
            unsymmetric += __builtin_fabs (here - mirror) > 1e-10 * scale;
          }
    }
  store_sum (a->sums, 0, item, unsymmetric > 0);
  store_sum (a->sums, 1, item, positive);
  store_sum (a->sums, 2, item, m->block - positive);
}

ROUTINE OUTLINE void
total_item (const struct total_args *a, int32_t item)
{
  const int32_t width = a->in.items / TOTAL_STRIPES + 1, end = smaller ((item + 1) * width, a->in.items);
  for (int32_t j = 0; j < a->count; j++)
    {
      const double *values = a->in.values + (int64_t)j * a->in.items;
      double sum = 0;
      for (int32_t i = item * width; i < end; i++)
        sum += values[i];
      store_sum (a->out, j, item, sum);
    }
}

ROUTINE OUTLINE void
clear_item (const struct clear_args *a, int32_t item)
{
  const int64_t first = (int64_t)item * STRETCH;
  const int32_t count = a->count - first < STRETCH ? (int32_t)(a->count - first) : STRETCH;
  int32_t *words = a->words + first;
  EACH_OF (count, e)
    words[e] = 0;
}

PLAIN_KERNELS (DEFINE_LAUNCHER)

#if defined _OPENACC
#include <openacc.h>

static bool
select_device (int device)
{
  if (acc_get_device_type () != acc_device_radeon || acc_get_device_num (acc_device_radeon) != device)
    acc_set_device_num (device, acc_device_radeon);
  return acc_get_device_type () == acc_device_radeon;
}

static void
upload (void *to, const void *from, size_t size)
{
  acc_memcpy_to_device (to, (void *)from, size);
}

static void
download (void *to, const void *from, size_t size)
{
  acc_memcpy_from_device (to, (void *)from, size);
}

#define DEVICE_ENTRIES select_device, acc_malloc, acc_free, upload, download

#elif defined OFFLOAD_WITH_OPENMP
#include <omp.h>

_Thread_local int current_device;

static bool
select_device (int device)
{
  static _Thread_local bool is_proven;
  if (!is_proven || current_device != device)
    {
      int on_host = 1;
#pragma omp target device(device) map(from : on_host)
      on_host = omp_is_initial_device ();
      is_proven = !on_host;
    }
  current_device = device;
  return is_proven;
}

static void *
allocate (size_t size)
{
  return omp_target_alloc (size, current_device);
}

static void
release (void *memory)
{
  omp_target_free (memory, current_device);
}

static void
upload (void *to, const void *from, size_t size)
{
  omp_target_memcpy (to, from, size, 0, 0, current_device, omp_get_initial_device ());
}

static void
download (void *to, const void *from, size_t size)
{
  omp_target_memcpy (to, from, size, 0, 0, omp_get_initial_device (), current_device);
}

#define DEVICE_ENTRIES select_device, allocate, release, upload, download

#else
#define DEVICE_ENTRIES .select = NULL
#endif

const struct module gcnsolve_module
    = { &single_kernels, &double_kernels, PLAIN_KERNELS (LAUNCHER_ENTRY) choose_colours, DEVICE_ENTRIES };
