#include "model.h"

#include <regex.h>

bool
is_parallel (void)
{
  PetscMPIInt ranks = 1;
  MPI_Comm_size (PETSC_COMM_WORLD, &ranks);
  return ranks > 1;
}

PetscErrorCode
make_matrix (const struct model *model, Mat *a)
{
  PetscMPIInt rank, ranks;
  PetscCallMPI (MPI_Comm_rank (PETSC_COMM_WORLD, &rank));
  PetscCallMPI (MPI_Comm_size (PETSC_COMM_WORLD, &ranks));
  const PetscInt b = model->block, workers = (ranks + 1) / 2;
  const PetscInt share = rank % 2 ? 0 : CELLS / workers + (rank / 2 < CELLS % workers);
  const PetscInt rows = model->idles_odd_ranks ? share * b : PETSC_DECIDE;
  PetscInt widths[CELLS];
  for (PetscInt i = 0; i < CELLS; i++)
    widths[i] = 9;
  PetscCall (MatCreate (PETSC_COMM_WORLD, a));
  PetscCall (MatSetSizes (*a, rows, rows, CELLS * b, CELLS * b));
  PetscCall (MatSetType (*a, model->type));
  PetscCall (MatXAIJSetPreallocation (*a, b, widths, widths, widths, widths));
  PetscCall (MatSetOption (*a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (strcmp (model->type, MATSBAIJ) == 0)
    PetscCall (MatSetOption (*a, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  return fill_matrix (model, *a);
}

/* With wind the blocks are unsymmetric too, so that one read by rows instead of columns shows.  */
static PetscErrorCode
add_block (const struct model *model, Mat a, PetscInt row, PetscInt column, PetscReal weight)
{
  PetscScalar values[9 * 9];
  const PetscInt b = model->block;
  for (PetscInt p = 0; p < b; p++)
    for (PetscInt q = 0; q < b; q++)
      values[p * b + q] = weight * (p == q ? 1 : (0.3 + (p < q ? model->wind / 2 : 0)) / b);
  return MatSetValuesBlocked (a, 1, &row, 1, &column, values, ADD_VALUES);
}

PetscErrorCode
fill_matrix (const struct model *model, Mat a)
{
  PetscInt first, end;
  PetscCall (MatZeroEntries (a));
  PetscCall (MatGetOwnershipRange (a, &first, &end));
  for (PetscInt cell = first / model->block; cell < end / model->block; cell++)
    {
      PetscReal diagonal = model->shift;
      for (PetscInt k = 0; k < 9; k++)
        {
          const PetscInt dx = k % 3 - 1, dy = k / 3 - 1, x = cell % SIDE + dx, y = cell / SIDE + dy;
          const bool is_inside = x >= 0 && x < SIDE && y >= 0 && y < SIDE;
          const PetscReal weight = 1 + (dx < 0 ? model->wind : 0);
          if (k == 4 || (dx && dy && !model->is_wide) || (!is_inside && model->is_floating))
            continue;
          diagonal += weight;
          if (is_inside)
            PetscCall (add_block (model, a, cell, y * SIDE + x, -weight));
        }
      PetscCall (add_block (model, a, cell, cell, diagonal));
    }
  PetscCall (MatAssemblyBegin (a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd (a, MAT_FINAL_ASSEMBLY);
}

/* The same numbers however the vector is distributed.  */
PetscErrorCode
fill_randomly (Vec v)
{
  static unsigned short draws;
  PetscInt seed = 1, first, end;
  PetscScalar *elements;
  PetscCall (PetscOptionsGetInt (NULL, NULL, "-seed", &seed, NULL));
  unsigned short state[3] = { 1, (unsigned short)seed, ++draws };
  PetscCall (VecGetOwnershipRange (v, &first, &end));
  PetscCall (VecGetArray (v, &elements));
  for (PetscInt i = 0; i < end; i++)
    {
      const double number = erand48 (state);
      if (i >= first)
        elements[i - first] = number;
    }
  return VecRestoreArray (v, &elements);
}

/* The tolerance is 1e-10, which PETSc's methods apply to the preconditioned residual.  */
PetscErrorCode
check_residual (Mat a, Vec b, Vec x, bool is_transposed)
{
  Vec r;
  PetscReal r_norm, b_norm;
  PetscCall (VecDuplicate (b, &r));
  PetscCall ((is_transposed ? MatMultTranspose : MatMult) (a, x, r));
  PetscCall (VecAXPY (r, -1, b));
  PetscCall (VecNorm (r, NORM_2, &r_norm));
  PetscCall (VecNorm (b, NORM_2, &b_norm));
  PetscCheck (r_norm <= 2e-8 * b_norm, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "the residual is %g", r_norm / b_norm);
  return VecDestroy (&r);
}

PetscErrorCode
solve_expecting (struct system *s, KSPConvergedReason expected)
{
  KSPConvergedReason reason;
  PetscCall (KSPSolve (s->ksp, s->b, s->x));
  PetscCall (KSPGetConvergedReason (s->ksp, &reason));
  PetscCheck (reason == expected, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the reason is %s, not %s",
              KSPConvergedReasons[reason], KSPConvergedReasons[expected]);
  return 0;
}

PetscErrorCode
solve_and_check (struct system *s)
{
  Mat a;
  PetscCall (solve_expecting (s, KSP_CONVERGED_RTOL));
  PetscCall (KSPGetOperators (s->ksp, &a, NULL));
  return check_residual (a, s->b, s->x, false);
}

PetscErrorCode
solve_refused (struct system *s, const char *words)
{
  return REFUSED (KSPSolve (s->ksp, s->b, s->x), words);
}

PetscErrorCode
check_error (PetscErrorCode error, const char *words)
{
  char *message;
  PetscCall (PetscPopErrorHandler ());
  EXPECT (error);
  PetscCall (PetscErrorMessage (error, NULL, &message));
  PetscCheck (strstr (message, words), PETSC_COMM_SELF, PETSC_ERR_PLIB, "the error does not say \"%s\"", words);
  return 0;
}

PetscErrorCode
check_view (KSP ksp, const char *pattern)
{
  char *text;
  size_t size;
  PetscViewer viewer;
  PetscMPIInt rank;
  regex_t expression;
  FILE *stream = open_memstream (&text, &size);
  PetscCall (PetscViewerASCIIOpenWithFILE (PETSC_COMM_WORLD, stream, &viewer));
  PetscCall (KSPView (ksp, viewer));
  PetscCall (PetscViewerDestroy (&viewer));
  fclose (stream);
  EXPECT (regcomp (&expression, pattern, REG_EXTENDED | REG_NOSUB) == 0);
  PetscCallMPI (MPI_Comm_rank (PETSC_COMM_WORLD, &rank));
  const bool matches = rank > 0 || regexec (&expression, text, 0, NULL, 0) == 0;
  if (!matches)
    fputs (text, stdout);
  regfree (&expression);
  free (text);
  PetscCheck (matches, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the view does not match %s", pattern);
  return 0;
}
