/* merge.c - Sum a matrix's rows and columns by group: to assemble blocks, and for multigrid's coarse levels.  */
#include "solver/matrix.h"

#include <stdlib.h>

static int
compare_indices (const void *a, const void *b)
{
  return *(const int32_t *)a - *(const int32_t *)b;
}

static void
sort_indices (int32_t *indices, int64_t count)
{
  if (count > 32)
    qsort (indices, (size_t)count, sizeof *indices, compare_indices);
  else
    for (int64_t i = 1; i < count; i++)
      {
        const int32_t index = indices[i];
        int64_t j = i;
        for (; j > 0 && indices[j - 1] > index; j--)
          indices[j] = indices[j - 1];
        indices[j] = index;
      }
}

void
merge_pattern (struct context *context, enum lifetime lifetime, const struct bsr *source, const struct groups *groups,
               int32_t block, struct merged *merged)
{
  const int32_t rows = groups->count;
  int64_t *offsets = HOST_ARRAY (context, lifetime, int64_t, rows + 1), count = 0;
  int32_t *columns = HOST_ARRAY (context, lifetime, int32_t, block_count (source) + 1);
  int32_t *seen_in = HOST_ARRAY (context, SCRATCH, int32_t, rows + 1) + 1; /* 1 + a row; NO_ROW has a place too.  */
  for (int32_t row = 0; row < rows; row++)
    {
      const int32_t *members = groups->members + (int64_t)row * MAX_MEMBERS;
      seen_in[NO_ROW] = row + 1;
      for (int32_t i = 0; i < MAX_MEMBERS && members[i] != NO_ROW; i++)
        EACH_ENTRY (source, members[i], k)
          {
            const int32_t group = groups->group[column_of (source, k)];
            if (seen_in[group] != row + 1)
              {
                seen_in[group] = row + 1;
                columns[count++] = group;
              }
          }
      sort_indices (columns + offsets[row], count - offsets[row]);
      offsets[row + 1] = count;
    }

  struct matrix *m = &merged->matrix;
  m->host = m->device = (struct bsr){ rows, block, 0, ROW_MAJOR, offsets, columns, NULL };
  m->device.offsets = device_view (context, lifetime, offsets, sizeof *offsets * (size_t)(rows + 1));
  m->device.columns = device_view (context, lifetime, columns, sizeof *columns * (size_t)count);
  merged->args = (struct merge_args){
    .target = m->device,
    .group = device_view (context, lifetime, groups->group, sizeof (int32_t) * (size_t)source->rows),
    .members = device_view (context, lifetime, groups->members, sizeof (int32_t) * (size_t)rows * MAX_MEMBERS),
  };
}

void
merge_values (struct context *context, enum lifetime lifetime, const struct bsr *source, struct merged *merged)
{
  const struct bsr *pattern = &merged->matrix.host;
  if (lifetime != FOR_HANDLE || !merged->args.values)
    merged->args.values = device_allocate (context, lifetime, values_size (pattern));
  merged->matrix.device.values = merged->args.values;
  merged->args.source = *source;
  context->module->merge (&merged->args, ALL_AT_ONCE (item_count (pattern), 1, MAX_MEMBERS * item_cost (pattern)));
}
