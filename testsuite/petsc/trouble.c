/* Scenarios that must end in a negative reason or an error, on every rank, and leave the KSP usable.  */
#include "model.h"

#include <math.h>

static PetscErrorCode
solve_failing (struct system *s)
{
  KSPConvergedReason reason;
  PetscCall (KSPSolve (s->ksp, s->b, s->x));
  PetscCall (KSPGetConvergedReason (s->ksp, &reason));
  EXPECT (reason < 0);
  return 0;
}

PetscErrorCode
run_out_of_iterations (struct system *s)
{
  PetscInt iterations;
  PetscCall (solve_expecting (s, KSP_DIVERGED_ITS));
  PetscCall (KSPGetIterationNumber (s->ksp, &iterations));
  EXPECT (iterations == 2);
  return 0;
}

PetscErrorCode
ask_too_much (struct system *s)
{
  PetscCall (solve_expecting (s, is_parallel () ? KSP_CONVERGED_RTOL : KSP_CONVERGED_HAPPY_BREAKDOWN));
  return check_residual (s->a, s->b, s->x, false);
}

/* Only the last rank sees each of them.  */
PetscErrorCode
survive_bad_values (struct system *s)
{
  const PetscInt last = CELLS - 1;
  PetscCall (MatSetValue (s->a, last, last, NAN, INSERT_VALUES));
  PetscCall (MatAssemblyBegin (s->a, MAT_FINAL_ASSEMBLY));
  PetscCall (MatAssemblyEnd (s->a, MAT_FINAL_ASSEMBLY));
  PetscCall (solve_failing (s));
  PetscCall (fill_matrix (&s->model, s->a));
  PetscCall (solve_and_check (s));

  PetscCall (VecSetValue (s->b, last, INFINITY, INSERT_VALUES));
  PetscCall (VecAssemblyBegin (s->b));
  PetscCall (VecAssemblyEnd (s->b));
  PetscCall (solve_expecting (s, KSP_DIVERGED_NANORINF));
  PetscCall (fill_randomly (s->b));
  PetscCall (solve_and_check (s));

  PetscCall (MatSetOption (s->a, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
  PetscCall (MatZeroRows (s->a, 1, &last, 0, NULL, NULL));
  PetscCall (solve_failing (s));
  PetscCall (MatSetOption (s->a, MAT_KEEP_NONZERO_PATTERN, PETSC_FALSE));
  PetscCall (MatZeroRows (s->a, 1, &last, 0, NULL, NULL));
  PetscCall (solve_expecting (s, KSP_DIVERGED_PC_FAILED));
  PetscCall (check_view (s->ksp, "the matrix is singular: row [0-9]+ has no entries"));
  PetscCall (fill_matrix (&s->model, s->a));
  return solve_and_check (s);
}

static PetscErrorCode
interrupt (KSP ksp, PetscInt iteration, PetscReal norm, void *data)
{
  (void)norm, (void)data;
  PetscCheck (iteration < 2, PetscObjectComm ((PetscObject)ksp), PETSC_ERR_USER, "interrupted");
  return 0;
}

/* The error skips the end of KSPSolve, so the matrix is left with its product on the device.  */
PetscErrorCode
survive_error (struct system *s)
{
  Mat copy;
  PetscBool is_same;
  PetscCall (KSPMonitorSet (s->ksp, interrupt, NULL, NULL));
  PetscCall (solve_refused (s, "interrupted"));
  PetscCall (KSPMonitorCancel (s->ksp));
  s->model.shift = 1;
  PetscCall (fill_matrix (&s->model, s->a));
  PetscCall (make_matrix (&s->model, &copy));
  PetscCall (MatMultEqual (s->a, copy, 1, &is_same));
  EXPECT (is_same);
  PetscCall (MatDestroy (&copy));

  PC pc;
  KSP interrupted = s->ksp;
  PetscCall (KSPGetPC (interrupted, &pc));
  PetscCall (KSPCreate (PETSC_COMM_WORLD, &s->ksp));
  PetscCall (KSPSetPC (s->ksp, pc));
  PetscCall (KSPSetFromOptions (s->ksp));
  PetscCall (solve_and_check (s));
  return KSPDestroy (&interrupted);
}

PetscErrorCode
solve_indefinite (struct system *s)
{
  KSPConvergedReason reason;
  PetscCall (KSPSolve (s->ksp, s->b, s->x));
  PetscCall (KSPGetConvergedReason (s->ksp, &reason));
  return reason < 0 ? 0 : check_residual (s->a, s->b, s->x, false);
}

PetscErrorCode
refuse_other_types (struct system *s)
{
  const MatType types[] = { MATSHELL, MATDENSE };
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH (types); i++)
    {
      Mat other;
      PetscCall (MatConvert (s->a, types[i], MAT_INITIAL_MATRIX, &other));
      PetscCall (KSPSetOperators (s->ksp, other, other));
      PetscCall (solve_refused (s, "from an AIJ, BAIJ or SBAIJ matrix, not from one of type"));
      PetscCall (MatDestroy (&other));
    }
  PetscCall (KSPSetOperators (s->ksp, s->a, s->a));
  return solve_and_check (s);
}

/* A program that says preonly expects a direct solver.  */
PetscErrorCode
solve_preonly (struct system *s)
{
  Mat b, x;
  PetscCall (MatCreateDense (PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, CELLS, 2, NULL, &b));
  PetscCall (MatSetRandom (b, NULL));
  PetscCall (MatDuplicate (b, MAT_DO_NOT_COPY_VALUES, &x));
  PetscCall (REFUSED (KSPMatSolve (s->ksp, b, x), "gcnsolve is not a direct solver"));
  PetscCall (MatDestroy (&b));
  PetscCall (MatDestroy (&x));
  PetscCall (is_parallel () ? solve_refused (s, "cannot solve under -ksp_type preonly") : solve_and_check (s));
  PetscCall (PetscOptionsSetValue (NULL, "-pc_gcnsolve_whole_solve", "false"));
  PetscCall (KSPSetFromOptions (s->ksp));
  return solve_expecting (s, KSP_CONVERGED_ITS);
}
