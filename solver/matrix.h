/* matrix.h - Block CSR matrices as the solver works with them: the caller's, and sums of their rows.  */
#pragma once
#include "solver/sums.h"

/* One matrix seen from both sides.  HOST has no values while they are only on the device.  */
struct matrix
{
  struct bsr host, device;
};

static inline int64_t
block_count (const struct bsr *m)
{
  return m->offsets[m->rows];
}

static inline size_t
values_size (const struct bsr *m)
{
  return sizeof (double) * (size_t)block_count (m) * (size_t)(m->block * m->block);
}

static inline int32_t
row_length (const struct bsr *m, int32_t row)
{
  return (int32_t)(m->offsets[row + 1] - m->offsets[row]);
}

static inline int32_t
column_of (const struct bsr *m, int64_t entry)
{
  return (int32_t)((uint32_t)m->columns[entry] - (uint32_t)m->base); /* It may not have been checked yet.  */
}

static inline double
element_of (const struct bsr *m, int32_t row, int64_t entry, int32_t p, int32_t q)
{
  const struct steps steps = block_steps (m->order, m->block, row_length (m, row));
  const int64_t first = m->offsets[row];
  return m->values[first * m->block * m->block + (entry - first) * steps.block + p * steps.row + q * steps.column];
}

#define EACH_ENTRY(m, row, k) for (int64_t k = (m)->offsets[row], row_end = (m)->offsets[(row) + 1]; k < row_end; k++)

/* The number of work items of 64 rows, and the cost of one.  */
static inline int32_t
item_count (const struct bsr *m)
{
  return (int32_t)divide_up (m->rows, LANES);
}

static inline int32_t
item_cost (const struct bsr *m)
{
  return (int32_t)(block_count (m) / m->rows + 1) * m->block * m->block;
}

/* M on the host, with its values; they are scratch if they had to be fetched.  */
static inline struct bsr
with_values (struct context *context, const struct matrix *m)
{
  struct bsr host = m->host;
  if (!host.values)
    host.values = host_view (context, SCRATCH, m->device.values, values_size (&host));
  return host;
}

/* Rows put into COUNT groups, as struct merge_args describes.  */
struct groups
{
  int32_t count;
  int32_t *group, *members;
};

/* A matrix whose rows and columns are sums of another's.  */
struct merged
{
  struct matrix matrix;
  struct merge_args args;
};

/* Find the pattern.  GROUPS must last as long as LIFETIME.  */
void merge_pattern (struct context *context, enum lifetime lifetime, const struct bsr *source,
                    const struct groups *groups, int32_t block, struct merged *merged);
/* Sum the values of SOURCE, on the device, into new memory of LIFETIME, or with FOR_HANDLE into the same as before.  */
void merge_values (struct context *context, enum lifetime lifetime, const struct bsr *source, struct merged *merged);
