#include "solver/input.h"

#include "solver/survey.h"

#include <inttypes.h>
#include <math.h>

enum
{
  /* GCN's gathers reach 2^31 bytes, which must cover a vector, and the values of any 64 adjacent rows.  */
  MAX_UNKNOWNS = 250000000,
  MAX_ITEM_VALUES = 1 << 28,
  LONGEST_UNSORTED_ROW = 64 /* Longer ones are assembled, rather than searched for repeats.  */
};

static void
check_description (struct context *context, const struct gcnsolve_matrix *m)
{
  const char *problem = NULL;
  if (!m)
    problem = "the matrix is a null pointer";
  else if ((unsigned)m->format > GCNSOLVE_BSR_COLUMN_MAJOR)
    problem = "the matrix's format is not one of enum gcnsolve_format";
  else if (m->rows < 1)
    problem = "the matrix has no rows";
  else if (m->block_size < (m->format != GCNSOLVE_CSR) || m->block_size > MAX_BLOCK)
    problem = "the block size must be from 1 to 8; give a matrix with larger blocks as CSR";
  else if (m->index_base != 0 && m->index_base != 1)
    problem = "the index base must be 0 or 1";
  else if (!m->offsets == !m->offsets64)
    problem = "give the row offsets in exactly one of offsets and offsets64";
  else if (!m->columns)
    problem = "the column indices are a null pointer";
  if (problem)
    FAIL (context, GCNSOLVE_BAD_INPUT, "%s", problem);
  if (m->format == GCNSOLVE_CSR && m->block_size && m->rows % m->block_size)
    FAIL (context, GCNSOLVE_BAD_INPUT, "%d rows do not divide into blocks of %d", m->rows, m->block_size);
  if ((int64_t)m->rows * (m->format == GCNSOLVE_CSR ? 1 : m->block_size) > MAX_UNKNOWNS)
    FAIL (context, GCNSOLVE_BAD_INPUT, "the matrix has more than %d unknowns, which is the limit", MAX_UNKNOWNS);
}

/* The offsets on the host, in 64 bits and from 0.  */
static const int64_t *
read_offsets (struct context *context, const struct gcnsolve_matrix *m)
{
  const void *given = m->offsets64 ? (const void *)m->offsets64 : m->offsets;
  if (m->pattern_on_device)
    given = host_view (context, FOR_HANDLE, given, (m->offsets64 ? 8 : 4) * ((size_t)m->rows + 1));
  const int64_t *offsets = given;
  if (!m->offsets64 || m->index_base)
    {
      int64_t *converted = HOST_ARRAY (context, FOR_HANDLE, int64_t, m->rows + 1);
      for (int32_t i = 0; i <= m->rows; i++)
        converted[i] = (m->offsets64 ? offsets[i] : ((const int32_t *)given)[i]) - m->index_base;
      offsets = converted;
    }
  if (offsets[0] != 0)
    FAIL (context, GCNSOLVE_BAD_INPUT, "the first offset is %" PRId64 ", but the index base is %d",
          offsets[0] + m->index_base, m->index_base);
  for (int32_t i = 0; i < m->rows; i++)
    if (offsets[i + 1] < offsets[i] || offsets[i + 1] - offsets[i] > INT32_MAX)
      FAIL (context, GCNSOLVE_BAD_INPUT, "the offsets of row %d go from %" PRId64 " to %" PRId64, i + m->index_base,
            offsets[i] + m->index_base, offsets[i + 1] + m->index_base);
    else if (offsets[i + 1] == offsets[i])
      FAIL (context, GCNSOLVE_SINGULAR, "the matrix is singular: row %d has no entries", i + m->index_base);
  return offsets;
}

static bool
may_repeat (const int32_t *columns, int32_t length)
{
  bool repeats = length > LONGEST_UNSORTED_ROW;
  for (int32_t k = 1; k < length && !repeats; k++)
    for (int32_t j = 0; j < k; j++)
      repeats |= columns[j] == columns[k];
  return repeats;
}

struct findings
{
  int32_t first_bad_row;
  bool has_repeats, lacks_diagonal;
};

static struct findings
inspect_columns (const struct bsr *m)
{
  int32_t first_bad_row = m->rows;
  bool has_repeats = false, lacks_diagonal = false;
#pragma omp parallel for reduction(min : first_bad_row)                                                                \
    reduction(| : has_repeats, lacks_diagonal) if (block_count(m) > PARALLEL_ENTRIES)
  for (int32_t i = 0; i < m->rows; i++)
    {
      bool is_sorted = true, has_diagonal = false, in_range = true;
      uint32_t least = 0;
      EACH_ENTRY (m, i, k)
        {
          const uint32_t column = (uint32_t)m->columns[k] - (uint32_t)m->base;
          in_range &= column < (uint32_t)m->rows;
          has_diagonal |= column == (uint32_t)i;
          is_sorted &= column >= least;
          least = column + 1;
        }
      if (!in_range && i < first_bad_row)
        first_bad_row = i;
      lacks_diagonal |= !has_diagonal;
      has_repeats |= !is_sorted && may_repeat (m->columns + m->offsets[i], row_length (m, i));
    }
  return (struct findings){ first_bad_row, has_repeats, lacks_diagonal };
}

static void
refuse_row (struct context *context, const struct bsr *m, int32_t row)
{
  EACH_ENTRY (m, row, k)
    if (m->columns[k] < m->base || m->columns[k] >= m->rows + m->base)
      FAIL (context, GCNSOLVE_BAD_INPUT, "row %d names column %d, but the columns are %d to %d", row + m->base,
            m->columns[k], m->base, m->rows - 1 + m->base);
}

/* Plan to sum repeats, and to gather each RATIO rows into one.  */
static void
plan_assembly (struct context *context, struct input *input, int32_t ratio)
{
  const struct bsr *given = &input->given.host;
  struct groups groups = { .count = given->rows / ratio };
  groups.group = HOST_ARRAY (context, FOR_HANDLE, int32_t, given->rows);
  groups.members = HOST_ARRAY (context, FOR_HANDLE, int32_t, (int64_t)groups.count *MAX_MEMBERS);
  for (int32_t row = 0; row < given->rows; row++)
    groups.group[row] = row / ratio;
  for (int32_t group = 0; group < groups.count; group++)
    for (int32_t i = 0; i < MAX_MEMBERS; i++)
      groups.members[(int64_t)group * MAX_MEMBERS + i] = i < ratio ? group * ratio + i : NO_ROW;
  merge_pattern (context, FOR_HANDLE, given, &groups, given->block * ratio, &input->assembled);
  input->is_assembled = true;
}

static void
check_row_sizes (struct context *context, const struct bsr *m, int32_t base)
{
  for (int32_t row = 0; row < m->rows; row += LANES)
    if ((m->offsets[row + LANES < m->rows ? row + LANES : m->rows] - m->offsets[row]) * m->block * m->block
        > MAX_ITEM_VALUES)
      FAIL (context, GCNSOLVE_BAD_INPUT, "the %d block rows from row %d hold more than %d values, which is the limit",
            LANES, row + base, MAX_ITEM_VALUES);
}

void
input_open (struct context *context, const struct gcnsolve_matrix *m, struct input *input)
{
  check_description (context, m);
  *input = (struct input){ .values_on_device = m->values_on_device, .base = m->index_base };
  struct bsr *host = &input->given.host, *device = &input->given.device;
  const bool is_scalar = m->format == GCNSOLVE_CSR;
  *host = (struct bsr){ m->rows,
                        is_scalar ? 1 : m->block_size,
                        m->index_base,
                        m->format == GCNSOLVE_BSR_COLUMN_MAJOR ? COLUMN_MAJOR : ROW_MAJOR,
                        read_offsets (context, m),
                        m->columns,
                        NULL };
  if (m->pattern_on_device)
    host->columns = host_view (context, FOR_HANDLE, m->columns, sizeof (int32_t) * (size_t)block_count (host));

  /* Full blocks come first, as they leave far fewer columns to inspect.  A bad column shows in its block's.  */
  const struct bsr as_given = *host;
  const int32_t ratio = !is_scalar ? 1 : m->block_size ? m->block_size : detect_block_size (host);
  const bool is_viewed = ratio > 1 && view_as_blocks (context, &as_given, ratio, host);
  const struct findings findings = inspect_columns (host);
  for (int32_t row = 0; findings.first_bad_row < host->rows && row < as_given.rows; row++)
    refuse_row (context, &as_given, row);

  *device = *host;
  device->offsets = device_view (context, FOR_HANDLE, host->offsets, sizeof (int64_t) * (size_t)(host->rows + 1));
  device->columns = m->pattern_on_device && !is_viewed ? m->columns
                                                       : device_view (context, FOR_HANDLE, host->columns,
                                                                      sizeof (int32_t) * (size_t)block_count (host));
  if (findings.has_repeats || (ratio > 1 && !is_viewed))
    plan_assembly (context, input, is_viewed ? 1 : ratio);
  const struct bsr *used = input->is_assembled ? &input->assembled.matrix.host : host;
  input->lacks_diagonal = input->is_assembled ? inspect_columns (used).lacks_diagonal : findings.lacks_diagonal;
  check_row_sizes (context, used, m->index_base);
}

void
input_set_values (struct context *context, struct input *input, const double *values)
{
  if (!values)
    FAIL (context, GCNSOLVE_BAD_INPUT, "the matrix's values are a null pointer");
  struct matrix *given = &input->given;
  given->host.values = input->values_on_device ? NULL : values;
  given->device.values = values;
  if (is_offloading (context) && !input->values_on_device)
    {
      if (input->uploaded_values)
        upload (context, input->uploaded_values, values, values_size (&given->host));
      else
        input->uploaded_values = (double *)device_view (context, FOR_HANDLE, values, values_size (&given->host));
      given->device.values = input->uploaded_values;
    }
  if (input->is_assembled)
    merge_values (context, FOR_HANDLE, &given->device, &input->assembled);
  input->matrix = input->is_assembled ? input->assembled.matrix : *given;
}

void
input_diagnose (struct context *context, const struct input *input)
{
  const struct bsr m = with_values (context, &input->matrix);
  for (int32_t i = 0; i < m.rows; i++)
    for (int32_t p = 0; p < m.block; p++)
      {
        const int32_t row = i * m.block + p + input->base;
        bool is_zero = true;
        EACH_ENTRY (&m, i, k)
          for (int32_t q = 0; q < m.block; q++)
            {
              const double value = element_of (&m, i, k, p, q);
              if (!isfinite (value))
                FAIL (context, GCNSOLVE_BAD_INPUT, "the matrix holds %s in row %d, column %d",
                      isnan (value) ? "NaN" : "infinity", row, column_of (&m, k) * m.block + q + input->base);
              is_zero &= value == 0;
            }
        if (is_zero)
          FAIL (context, GCNSOLVE_SINGULAR, "the matrix is singular: row %d is all zeros", row);
      }
  release_memory (context, SCRATCH);
}
