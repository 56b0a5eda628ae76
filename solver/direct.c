/* KLU takes columns, so it is given the rows as those of the transpose, and solves transposed.  */
#include "solver/direct.h"

static void
refuse_size (struct context *context)
{
  FAIL (context, GCNSOLVE_OUT_OF_MEMORY, "the direct solver's factors are too large for the host's memory");
}

double
direct_analyse (struct context *context, struct direct *direct, const struct bsr *m)
{
  const int32_t b = m->block;
  direct->offsets = HOST_ARRAY (context, FOR_METHOD, SuiteSparse_long, m->rows * b + 1);
  direct->columns = HOST_ARRAY (context, FOR_METHOD, SuiteSparse_long, block_count (m) * b * b);
  SuiteSparse_long count = 0;
  for (int32_t row = 0; row < m->rows * b; row++)
    {
      EACH_ENTRY (m, row / b, k)
        for (int32_t q = 0; q < b; q++)
          direct->columns[count++] = column_of (m, k) * b + q;
      direct->offsets[row + 1] = count;
    }
  klu_l_defaults (&direct->common);
  direct->common.tol = 0.1; /* The default suits circuits; flows need the stabler pivots.  */
  direct->symbolic = klu_l_analyze (m->rows * b, direct->offsets, direct->columns, &direct->common);
  if (!direct->symbolic || !host_has_room (context, 16 * (direct->symbolic->lnz + direct->symbolic->unz)))
    refuse_size (context);
  return direct->symbolic->est_flops;
}

int32_t
direct_factor (struct context *context, struct direct *direct, const struct bsr *m, double shift)
{
  const int32_t b = m->block;
  double *values = host_allocate (context, SCRATCH, values_size (m)), *value = values;
  for (int32_t row = 0; row < m->rows * b; row++)
    EACH_ENTRY (m, row / b, k)
      for (int32_t q = 0; q < b; q++)
        *value++ = element_of (m, row / b, k, row % b, q) * (column_of (m, k) * b + q == row ? 1 + shift : 1);
  klu_l_free_numeric (&direct->numeric, &direct->common);
  direct->numeric = klu_l_factor (direct->offsets, direct->columns, values, direct->symbolic, &direct->common);
  if (direct->common.status == KLU_SINGULAR)
    return (int32_t)direct->common.singular_col;
  if (!direct->numeric)
    refuse_size (context);
  return NO_ROW;
}

void
direct_solve (struct direct *direct, double *vectors, int32_t count)
{
  klu_l_tsolve (direct->symbolic, direct->numeric, direct->symbolic->n, count, vectors, &direct->common);
}

void
direct_free (struct direct *direct)
{
  klu_l_free_numeric (&direct->numeric, &direct->common);
  klu_l_free_symbolic (&direct->symbolic, &direct->common);
}
