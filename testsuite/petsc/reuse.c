/* Scenarios in which the matrix changes between solves.  */
#include "model.h"

static PetscErrorCode
replace_matrix (struct system *s)
{
  PetscCall (MatDestroy (&s->a));
  PetscCall (make_matrix (&s->model, &s->a));
  return KSPSetOperators (s->ksp, s->a, s->a);
}

PetscErrorCode
change_values (struct system *s)
{
  PetscCall (solve_and_check (s));
  PetscCall (fill_randomly (s->b));
  PetscCall (solve_and_check (s));
  s->model.shift = 2;
  PetscCall (fill_matrix (&s->model, s->a));
  PetscCall (solve_and_check (s));
  s->model.wind = 0.3;
  PetscCall (replace_matrix (s));
  return solve_and_check (s);
}

PetscErrorCode
change_pattern (struct system *s)
{
  PetscCall (solve_and_check (s));
  s->model.is_wide = true;
  PetscCall (fill_matrix (&s->model, s->a));
  PetscCall (solve_and_check (s));
  s->model.is_wide = false;
  PetscCall (replace_matrix (s));
  return solve_and_check (s);
}

/* PETSc's own product would see such a change, so programs get away with it.  */
PetscErrorCode
change_unannounced (struct system *s)
{
  Mat local;
  PetscScalar *values;
  PetscCall (MatGetDiagonalBlock (s->a, &local));
  PetscCall (MatSeqBAIJGetArray (local, &values));
  PetscCall (solve_and_check (s));
  values[0] *= 2;
  PetscCall (solve_and_check (s));
  return MatSeqBAIJRestoreArray (local, &values);
}

PetscErrorCode
lag_preconditioner (struct system *s)
{
  PC pc;
  Vec before, after;
  PetscBool is_same;
  PetscCall (KSPGetPC (s->ksp, &pc));
  PetscCall (VecDuplicate (s->b, &before));
  PetscCall (VecDuplicate (s->b, &after));
  PetscCall (solve_and_check (s));
  PetscCall (PCApply (pc, s->b, before));
  PetscCall (KSPSetReusePreconditioner (s->ksp, PETSC_TRUE));
  PetscCall (MatShift (s->a, 0.5));
  PetscCall (solve_and_check (s));
  PetscCall (PCApply (pc, s->b, after));
  PetscCall (VecEqual (before, after, &is_same));
  EXPECT (is_same);
  s->model.is_wide = true;
  PetscCall (fill_matrix (&s->model, s->a));
  PetscCall (solve_and_check (s));
  PetscCall (VecDestroy (&before));
  return VecDestroy (&after);
}

/* F = A x + x^2 - b.  */
static PetscErrorCode
evaluate (SNES snes, Vec x, Vec f, void *system)
{
  const struct system *s = system;
  (void)snes;
  PetscCall (VecPointwiseMult (f, x, x));
  PetscCall (MatMultAdd (s->a, x, f, f));
  return VecAXPY (f, -1, s->b);
}

static PetscErrorCode
differentiate (SNES snes, Vec x, Mat amat, Mat pmat, void *system)
{
  const struct system *s = system;
  (void)snes;
  PetscCall (MatCopy (s->a, pmat, SAME_NONZERO_PATTERN));
  PetscCall (MatDiagonalSet (pmat, x, ADD_VALUES));
  PetscCall (MatDiagonalSet (pmat, x, ADD_VALUES));
  PetscCall (MatAssemblyBegin (amat, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd (amat, MAT_FINAL_ASSEMBLY);
}

/* The scenario's last checks then look at the KSP that SNES made.  */
static PetscErrorCode
adopt_ksp (struct system *s, SNES snes)
{
  PetscCall (KSPDestroy (&s->ksp));
  PetscCall (SNESGetKSP (snes, &s->ksp));
  return PetscObjectReference ((PetscObject)s->ksp);
}

static PetscErrorCode
check_root (struct system *s)
{
  Vec f;
  PetscReal norm;
  PetscCall (VecDuplicate (s->b, &f));
  PetscCall (evaluate (NULL, s->x, f, s));
  PetscCall (VecNorm (f, NORM_2, &norm));
  EXPECT (norm < 1e-6);
  return VecDestroy (&f);
}

/* Destroying a SNES resets its KSP, so its owner is made to last as long as the matrix.  */
static PetscErrorCode
hand_to_matrix (struct system *s, PetscObject owner)
{
  PetscCall (PetscObjectCompose ((PetscObject)s->a, "owner", owner));
  return PetscObjectDereference (owner);
}

PetscErrorCode
solve_nonlinear (struct system *s)
{
  SNES snes;
  Mat jacobian;
  PetscCall (MatDuplicate (s->a, MAT_COPY_VALUES, &jacobian));
  PetscCall (SNESCreate (PETSC_COMM_WORLD, &snes));
  PetscCall (SNESSetFunction (snes, NULL, evaluate, s));
  PetscCall (SNESSetJacobian (snes, jacobian, jacobian, differentiate, s));
  PetscCall (SNESSetFromOptions (snes));
  PetscCall (SNESSolve (snes, NULL, s->x));
  PetscCall (check_root (s));
  PetscCall (adopt_ksp (s, snes));
  PetscCall (MatDestroy (&jacobian));
  return hand_to_matrix (s, (PetscObject)snes);
}

static PetscErrorCode
evaluate_in_time (TS ts, PetscReal time, Vec x, Vec rate, Vec f, void *system)
{
  (void)ts, (void)time;
  PetscCall (evaluate (NULL, x, f, system));
  return VecAXPY (f, 1, rate);
}

static PetscErrorCode
differentiate_in_time (TS ts, PetscReal time, Vec x, Vec rate, PetscReal shift, Mat amat, Mat pmat, void *system)
{
  (void)ts, (void)time, (void)rate;
  PetscCall (differentiate (NULL, x, amat, pmat, system));
  return MatShift (pmat, shift);
}

/* Long implicit steps end at the steady state.  */
PetscErrorCode
step_in_time (struct system *s)
{
  TS ts;
  SNES snes;
  Mat jacobian;
  PetscCall (MatDuplicate (s->a, MAT_COPY_VALUES, &jacobian));
  PetscCall (TSCreate (PETSC_COMM_WORLD, &ts));
  PetscCall (TSSetIFunction (ts, NULL, evaluate_in_time, s));
  PetscCall (TSSetIJacobian (ts, jacobian, jacobian, differentiate_in_time, s));
  PetscCall (PetscOptionsInsertString (NULL, "-ts_type beuler -ts_dt 1e4 -ts_max_time 2e4 -snes_atol 1e-7 "
                                             "-ts_exact_final_time stepover -ksp_rtol 1e-4"));
  PetscCall (TSSetFromOptions (ts));
  PetscCall (TSSolve (ts, s->x));
  PetscCall (check_root (s));
  PetscCall (TSGetSNES (ts, &snes));
  PetscCall (adopt_ksp (s, snes));
  PetscCall (MatDestroy (&jacobian));
  return hand_to_matrix (s, (PetscObject)ts);
}
