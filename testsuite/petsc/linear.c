/* Scenarios with one matrix that can be solved.  */
#include "model.h"

static PetscErrorCode
expect_close (Vec actual, Vec expected, PetscReal tolerance)
{
  PetscReal size, distance;
  PetscCall (VecNorm (expected, NORM_2, &size));
  PetscCall (VecAXPY (actual, -1, expected));
  PetscCall (VecNorm (actual, NORM_2, &distance));
  PetscCheck (distance <= tolerance * size, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "they differ by %g", distance / size);
  return 0;
}

/* What PETSc's methods rely on: a linear map, which is symmetric and positive if the matrix is.  */
PetscErrorCode
apply_linear_map (struct system *s)
{
  PC pc;
  Vec *v;
  PetscScalar one_way, other_way, energy;
  PetscCall (KSPGetPC (s->ksp, &pc));
  PetscCall (VecDuplicateVecs (s->b, 3, &v));
  PetscCall (fill_randomly (s->x));
  PetscCall (PCApply (pc, s->b, v[0]));
  PetscCall (PCApply (pc, s->x, v[1]));
  PetscCall (VecDot (s->x, v[0], &one_way));
  PetscCall (VecDot (s->b, v[1], &other_way));
  PetscCall (VecDot (s->b, v[0], &energy));
  EXPECT (energy > 0 && PetscAbs (one_way - other_way) < 1e-12 * energy);
  PetscCall (VecAXPY (s->x, -3, s->b));
  PetscCall (VecAXPY (v[1], -3, v[0]));
  PetscCall (PCApply (pc, s->x, v[2]));
  PetscCall (expect_close (v[2], v[1], 1e-12));
  PetscCall (VecDestroyVecs (3, &v));
  return solve_and_check (s);
}

PetscErrorCode
solve_from_guess (struct system *s)
{
  PetscInt iterations;
  PetscCall (fill_randomly (s->x));
  PetscCall (solve_and_check (s));
  PetscCall (KSPSetTolerances (s->ksp, 1e-7, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall (solve_and_check (s));
  PetscCall (KSPGetIterationNumber (s->ksp, &iterations));
  EXPECT (iterations == 0);
  PetscCall (KSPSetInitialGuessNonzero (s->ksp, PETSC_FALSE));
  PetscCall (VecZeroEntries (s->b));
  PetscCall (solve_expecting (s, KSP_CONVERGED_ATOL));
  return check_residual (s->a, s->b, s->x, false);
}

PetscErrorCode
solve_transposed (struct system *s)
{
  for (int round = 0; round < 2; round++)
    {
      PetscCall (KSPSolveTranspose (s->ksp, s->b, s->x));
      PetscCall (check_residual (s->a, s->b, s->x, true));
      PetscCall (solve_and_check (s));
      PetscCall (MatShift (s->a, 1));
    }
  return 0;
}

PetscErrorCode
precondition_with_other_matrix (struct system *s)
{
  Mat narrow;
  s->model.is_wide = false;
  PetscCall (make_matrix (&s->model, &narrow));
  PetscCall (KSPSetOperators (s->ksp, s->a, narrow));
  PetscCall (solve_and_check (s));
  PetscCall (MatShift (s->a, 1));
  PetscCall (solve_and_check (s));
  return MatDestroy (&narrow);
}

PetscErrorCode
multiply_by_shell (struct system *s)
{
  Mat shell;
  PetscCall (MatCreateComposite (PETSC_COMM_WORLD, 2, (Mat[]){ s->a, s->a }, &shell));
  PetscCall (KSPSetOperators (s->ksp, shell, s->a));
  PetscCall (solve_and_check (s));
  return MatDestroy (&shell);
}

PetscErrorCode
solve_floating (struct system *s)
{
  MatNullSpace constants;
  PetscScalar sum;
  PetscCall (MatNullSpaceCreate (PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall (MatSetNullSpace (s->a, constants));
  PetscCall (MatSetTransposeNullSpace (s->a, constants));
  PetscCall (solve_expecting (s, KSP_CONVERGED_RTOL));
  PetscCall (MatNullSpaceRemove (constants, s->b));
  PetscCall (check_residual (s->a, s->b, s->x, false));
  PetscCall (VecSum (s->x, &sum));
  EXPECT (PetscAbs (sum) < 1e-8);
  return MatNullSpaceDestroy (&constants);
}

/* The guess has the boundary values, so by |b - A x| / |b| alone it would pass for the solution.  */
PetscErrorCode
solve_with_penalties (struct system *s)
{
  Vec solution;
  PetscInt first, end;
  PetscCall (VecDuplicate (s->x, &solution));
  PetscCall (fill_randomly (solution));
  PetscCall (MatGetOwnershipRange (s->a, &first, &end));
  for (PetscInt row = first; row < PetscMin (end, SIDE); row++)
    {
      PetscScalar value;
      PetscCall (MatSetValue (s->a, row, row, 1e30, INSERT_VALUES));
      PetscCall (VecGetValues (solution, 1, &row, &value));
      PetscCall (VecSetValue (s->x, row, value, INSERT_VALUES));
    }
  PetscCall (MatAssemblyBegin (s->a, MAT_FINAL_ASSEMBLY));
  PetscCall (MatAssemblyEnd (s->a, MAT_FINAL_ASSEMBLY));
  PetscCall (VecAssemblyBegin (s->x));
  PetscCall (VecAssemblyEnd (s->x));
  PetscCall (MatMult (s->a, solution, s->b));
  PetscCall (solve_expecting (s, KSP_CONVERGED_RTOL));
  PetscCall (expect_close (s->x, solution, 1e-7));
  return VecDestroy (&solution);
}

/* The last row constrains two unknowns, and has no diagonal entry.  */
PetscErrorCode
solve_saddle_point (struct system *s)
{
  const PetscInt last = CELLS - 1;
  PetscCall (MatZeroRows (s->a, 1, &last, 0, NULL, NULL));
  PetscCall (MatSetValues (s->a, 1, &last, 2, (PetscInt[]){ last - SIDE, last - 1 }, (PetscScalar[]){ -1, -1 },
                           INSERT_VALUES));
  PetscCall (MatAssemblyBegin (s->a, MAT_FINAL_ASSEMBLY));
  PetscCall (MatAssemblyEnd (s->a, MAT_FINAL_ASSEMBLY));
  return solve_and_check (s);
}

PetscErrorCode
solve_many (struct system *s)
{
  Mat b, x;
  PetscCall (MatCreateDense (PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, CELLS, 2, NULL, &b));
  PetscCall (MatSetRandom (b, NULL));
  PetscCall (MatDuplicate (b, MAT_DO_NOT_COPY_VALUES, &x));
  PetscCall (KSPMatSolve (s->ksp, b, x));
  PetscCall (MatGetColumnVector (b, s->b, 1));
  PetscCall (MatGetColumnVector (x, s->x, 1));
  PetscCall (check_residual (s->a, s->b, s->x, false));
  PetscCall (MatDestroy (&b));
  return MatDestroy (&x);
}

static PetscErrorCode
compare_with_iterate (KSP ksp, PetscInt iteration, PetscReal norm, void *calls)
{
  Vec r;
  PetscReal true_norm;
  (void)iteration;
  ++*(PetscInt *)calls;
  PetscCall (KSPBuildResidual (ksp, NULL, NULL, &r));
  PetscCall (VecNorm (r, NORM_2, &true_norm));
  EXPECT (PetscAbs (true_norm - norm) < 1e-3 * norm);
  return VecDestroy (&r);
}

PetscErrorCode
follow_iterations (struct system *s)
{
  const PetscReal *history;
  PetscReal b_norm, norm;
  PetscInt length, iterations, calls = 0;
  PetscCall (KSPGMRESSetRestart (s->ksp, 100));
  PetscCall (KSPSetResidualHistory (s->ksp, NULL, PETSC_DECIDE, PETSC_TRUE));
  PetscCall (solve_and_check (s));
  PetscCall (KSPGetResidualHistory (s->ksp, &history, &length));
  PetscCall (KSPGetIterationNumber (s->ksp, &iterations));
  PetscCall (KSPGetResidualNorm (s->ksp, &norm));
  PetscCall (VecNorm (s->b, NORM_2, &b_norm));
  EXPECT (length == iterations + 1 && PetscAbs (history[0] - b_norm) < 1e-12 * b_norm);
  EXPECT (history[iterations] == norm && norm <= 1e-10 * b_norm);

  PetscCall (KSPMonitorSet (s->ksp, compare_with_iterate, &calls, NULL));
  PetscCall (solve_and_check (s));
  PetscCall (KSPGetIterationNumber (s->ksp, &iterations));
  EXPECT (calls == iterations + 1);
  return 0;
}
