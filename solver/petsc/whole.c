/* whole.c - Stand in for a KSP's method on one rank, with the tolerances, monitors and reasons that it would have.  */
#include "solver/petsc/pc.h"

#include <float.h>
#include <math.h>

enum
{
  PREONLY_ITERATIONS = 10000
};

/* Rows whose diagonal entries differ by less than this count alike in a residual.  */
static const PetscReal even_spread = 100;

struct run
{
  KSP ksp;
  struct block *block;
  struct gcnsolve_options options;
  PetscInt max_iterations;
  PetscReal rtol;
  PetscReal rhs_norm; /* Of the equations that the solver has at present.  */

  /* The solver may correct its figure for an iteration, so each is held back until the next comes.  */
  PetscInt held_iteration;
  PetscReal held_norm;
  PetscErrorCode monitor_error;
};

static bool
has_type (KSP ksp, KSPType type)
{
  return strcmp (((PetscObject)ksp)->type_name, type) == 0;
}

bool
is_preonly (KSP ksp)
{
  return has_type (ksp, KSPPREONLY) || has_type (ksp, KSPNONE);
}

/* Any other monitor may ask for the current solution, which only the KSP's own method can build.  */
static bool
monitors_need_only_norms (KSP ksp)
{
  typedef void any_function (void);
  for (PetscInt i = 0; i < ksp->numbermonitors; i++)
    {
      any_function *monitor = (any_function *)ksp->monitor[i];
      if (monitor != (any_function *)KSPMonitorResidual && monitor != (any_function *)KSPMonitorResidualShort
          && monitor != (any_function *)KSPMonitorResidualDrawLG)
        return false;
    }
  return !ksp->err_hist;
}

static bool
has_plain_test (KSP ksp)
{
  const KSPConvergedDefaultCtx *test = ksp->cnvP;
  return ksp->converged == KSPConvergedDefault && ksp->normtype != KSP_NORM_NONE && ksp->max_it > 0 && !test->convmaxits
         && (ksp->guess_zero || !(test->initialrtol || test->mininitialrtol));
}

const char *
find_obstacle (KSP ksp)
{
  PetscMPIInt ranks = 1;
  MPI_Comm_size (PetscObjectComm ((PetscObject)ksp), &ranks);
  if (ranks > 1)
    return "there is more than one rank";
  if (ksp->pc->diagonalscale)
    return "the preconditioner has a diagonal scaling";
  if (is_preonly (ksp))
    return ksp->guess_zero ? NULL : "there is an initial guess";
  if (!has_type (ksp, KSPGMRES) && !has_type (ksp, KSPFGMRES) && !has_type (ksp, KSPCG) && !has_type (ksp, KSPBCGS))
    return "the KSP type is not gmres, fgmres, cg or bcgs";
  if (ksp->pc->mat != ksp->pc->pmat)
    return "Amat and Pmat differ";
  if (!has_plain_test (ksp))
    return "the convergence test is not the default one";
  if (ksp->calc_sings || ksp->calc_ritz)
    return "eigenvalues or singular values are wanted";
  return monitors_need_only_norms (ksp) ? NULL : "a monitor may need the iterates";
}

static PetscErrorCode
show_held (struct run *run)
{
  PetscCall (KSPLogResidualHistory (run->ksp, run->held_norm));
  return KSPMonitor (run->ksp, run->held_iteration, run->held_norm);
}

static void
hold (struct run *run, PetscInt iteration, PetscReal norm)
{
  if (iteration > run->held_iteration && !run->monitor_error)
    run->monitor_error = show_held (run);
  run->held_iteration = iteration;
  run->held_norm = norm;
}

static void
monitor (void *data, int32_t iteration, double residual, bool is_recomputed)
{
  (void)is_recomputed;
  struct run *run = data;
  hold (run, run->ksp->its + iteration, residual * run->rhs_norm);
}

static PetscErrorCode
solve_once (struct run *run, Vec b, Vec x)
{
  KSP ksp = run->ksp;
  const struct gcnsolve_result *result = &run->block->result;
  PetscCall (VecNorm (b, NORM_2, &run->rhs_norm));
  run->options.max_iterations = run->max_iterations - ksp->its;
  PetscCall (block_solve (run->block, &run->options, b, x));
  PetscCall (run->monitor_error);
  PetscCheck (run->block->trouble != FATAL, PETSC_COMM_SELF, PETSC_ERR_LIB, "gcnsolve: %s", result->message);
  ksp->its += result->iterations;
  ksp->rnorm = result->residual * run->rhs_norm;
  return 0;
}

static KSPConvergedReason
reason_for_status (const struct run *run)
{
  const KSP ksp = run->ksp;
  switch (run->block->result.status)
    {
    case GCNSOLVE_OK:
      return ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case GCNSOLVE_NOT_CONVERGED:
      return ksp->its >= run->max_iterations ? KSP_DIVERGED_ITS : KSP_DIVERGED_BREAKDOWN;
    case GCNSOLVE_BAD_INPUT:
      return KSP_DIVERGED_NANORINF;
    default:
      return KSP_DIVERGED_PC_FAILED;
    }
}

static PetscErrorCode
has_uneven_rows (struct block *block, bool *is_uneven)
{
  if (block->diagonal_spread == 0)
    {
      Vec diagonal;
      PetscReal least, most;
      PetscCall (MatCreateVecs (block->matrix, NULL, &diagonal));
      PetscCall (MatGetDiagonal (block->matrix, diagonal));
      PetscCall (VecAbs (diagonal));
      PetscCall (VecMin (diagonal, NULL, &least));
      PetscCall (VecMax (diagonal, NULL, &most));
      PetscCall (VecDestroy (&diagonal));
      block->diagonal_spread = least > most * DBL_EPSILON ? most / least : PETSC_MAX_REAL;
    }
  *is_uneven = block->diagonal_spread > even_spread;
  return 0;
}

/* Residuals with each row divided by its largest entry.  */
struct scaling
{
  Vec weights, residual, work;
  PetscReal largest_weight;
};

static PetscErrorCode
scaled_norm (const struct scaling *scaling, Vec v, PetscReal *norm)
{
  PetscCall (VecPointwiseMult (scaling->work, scaling->weights, v));
  return VecNorm (scaling->work, NORM_2, norm);
}

/* The solver's test on |b - A x| differs in two ways from those that programs are written for, and the scaled residual
   makes up for both.  A few huge rows, such as boundary conditions by penalty, hide all the others, so the solve goes
   on until that meets the tolerance too.  And PETSc's updated residuals fall below what rounding allows a true one.  */
static PetscErrorCode
judge_by_rows (struct run *run, const struct scaling *scaling, bool must_meet_scaled_goal)
{
  KSP ksp = run->ksp;
  const PetscReal rounding = 64 * DBL_EPSILON, loosest = 1e-6;
  PetscReal of_b, of_r, of_x;
  PetscCall (scaled_norm (scaling, ksp->vec_rhs, &of_b));
  const PetscReal goal = fmax (run->rtol * of_b, ksp->abstol * scaling->largest_weight);
  for (PetscReal before = PETSC_MAX_REAL;; before = of_r)
    {
      PetscCall (MatResidual (run->block->matrix, ksp->vec_rhs, ksp->vec_sol, scaling->residual));
      PetscCall (VecNorm (scaling->residual, NORM_2, &ksp->rnorm));
      PetscCall (VecNorm (ksp->vec_sol, NORM_2, &of_x));
      PetscCall (scaled_norm (scaling, scaling->residual, &of_r));
      if (ksp->rnorm <= ksp->ttol && (of_r <= goal || !must_meet_scaled_goal))
        ksp->reason = ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
      else if (of_r <= rounding * of_x && of_r <= loosest * of_b)
        ksp->reason = KSP_CONVERGED_HAPPY_BREAKDOWN;
      else if (ksp->its >= run->max_iterations)
        ksp->reason = KSP_DIVERGED_ITS;
      else if (run->block->trouble || !(of_r < before / 2))
        ksp->reason = KSP_DIVERGED_BREAKDOWN;
      else
        ksp->reason = KSP_CONVERGED_ITERATING;
      if (ksp->reason)
        return 0;
      run->options.rtol = fmax (fmin (goal / of_r, 1) / 2, rounding);
      run->options.atol = 0;
      run->options.use_guess = false;
      PetscCall (solve_once (run, scaling->residual, scaling->work));
      PetscCall (VecAXPY (ksp->vec_sol, 1, scaling->work));
    }
}

static PetscErrorCode
judge (struct run *run)
{
  KSP ksp = run->ksp;
  bool is_uneven = false;
  ksp->reason = reason_for_status (run);
  if (ksp->reason == KSP_DIVERGED_NANORINF || ksp->reason == KSP_DIVERGED_PC_FAILED)
    return 0;
  if (ksp->normtype != KSP_NORM_UNPRECONDITIONED)
    PetscCall (has_uneven_rows (run->block, &is_uneven));
  if (ksp->reason > 0 && !is_uneven)
    return 0;
  struct scaling scaling;
  PetscCall (VecDuplicate (ksp->vec_rhs, &scaling.weights));
  PetscCall (VecDuplicate (ksp->vec_rhs, &scaling.residual));
  PetscCall (VecDuplicate (ksp->vec_rhs, &scaling.work));
  PetscCall (MatGetRowMaxAbs (run->block->matrix, scaling.weights, NULL));
  PetscCall (VecReciprocal (scaling.weights));
  PetscCall (VecMax (scaling.weights, NULL, &scaling.largest_weight));
  PetscCall (judge_by_rows (run, &scaling, is_uneven));
  PetscCall (VecDestroy (&scaling.weights));
  PetscCall (VecDestroy (&scaling.residual));
  return VecDestroy (&scaling.work);
}

static PetscErrorCode
start_monitors (struct run *run)
{
  KSP ksp = run->ksp;
  run->held_norm = ksp->rnorm0;
  if (!ksp->numbermonitors && !ksp->res_hist)
    return 0;
  if (monitors_need_only_norms (ksp))
    run->options.monitor = monitor;
  run->options.monitor_data = run;
  if (ksp->guess_zero)
    return 0;
  Vec residual;
  PetscCall (VecDuplicate (ksp->vec_rhs, &residual));
  PetscCall (MatResidual (run->block->matrix, ksp->vec_rhs, ksp->vec_sol, residual));
  PetscCall (VecNorm (residual, NORM_2, &run->held_norm));
  return VecDestroy (&residual);
}

/* As in PETSc's methods, the solution keeps whatever part of the null space the guess had.  */
static PetscErrorCode
solve_outside_null_space (struct run *run)
{
  KSP ksp = run->ksp;
  MatNullSpace null_space;
  Vec guess = NULL;
  PetscCall ((ksp->transpose_solve ? MatGetTransposeNullSpace : MatGetNullSpace) (ksp->pc->mat, &null_space));
  if (null_space)
    {
      PetscCall (VecDuplicate (ksp->vec_sol, &guess));
      PetscCall (VecCopy (ksp->vec_sol, guess));
    }
  PetscCall (solve_once (run, ksp->vec_rhs, ksp->vec_sol));
  PetscCall (judge (run));
  if (!null_space)
    return 0;
  PetscCall (VecAXPY (ksp->vec_sol, -1, guess));
  PetscCall (MatNullSpaceRemove (null_space, ksp->vec_sol));
  PetscCall (VecAXPY (ksp->vec_sol, 1, guess));
  return VecDestroy (&guess);
}

PetscErrorCode
solve_whole (KSP ksp)
{
  PC pc = ksp->pc;
  struct gcn_pc *self = pc->data;
  struct side *side = &self->sides[ksp->transpose_solve];
  struct run run = { ksp, &side->pmat, self->recipe, .max_iterations = ksp->max_it, .rtol = ksp->rtol };
  if (is_preonly (ksp))
    {
      run.max_iterations = PREONLY_ITERATIONS;
      run.rtol = self->preonly_rtol;
    }
  /* GMRES is what a program gets by not choosing, so it leaves the choice to the solver.  */
  if (!run.options.method)
    run.options.method = has_type (ksp, KSPCG) ? GCNSOLVE_CG : has_type (ksp, KSPBCGS) ? GCNSOLVE_BICGSTAB : 0;
  run.options.rtol = run.rtol;
  run.options.atol = fmax (ksp->abstol, DBL_MIN);
  run.options.use_guess = !ksp->guess_zero;
  side->is_stale = true;
  pc->failedreason = PC_NOERROR;
  ksp->its = 0;
  PetscCall (VecNorm (ksp->vec_rhs, NORM_2, &ksp->rnorm0));
  ksp->ttol = fmax (run.rtol * ksp->rnorm0, ksp->abstol);

  PetscCall (PetscLogEventBegin (set_up_event, pc, 0, 0, 0));
  PetscCall (block_load (run.block, pc->pmat, self->placement));
  PetscCall (PetscLogEventEnd (set_up_event, pc, 0, 0, 0));
  if (!run.block->handle && !run.block->trouble)
    {
      ksp->rnorm = 0;
      ksp->reason = KSP_CONVERGED_ATOL;
      return 0;
    }
  PetscCheck (run.block->trouble != FATAL, PETSC_COMM_SELF, PETSC_ERR_LIB, "gcnsolve: %s", run.block->result.message);
  PetscCall (start_monitors (&run));
  PetscCall (solve_outside_null_space (&run));
  hold (&run, ksp->its, ksp->rnorm);
  PetscCall (run.monitor_error);
  PetscCall (show_held (&run));

  const char *message = run.block->result.message;
  if (ksp->reason > 0)
    run.block->trouble = NO_TROUBLE;
  if (ksp->reason > 0 || !*message)
    return 0;
  PetscCheck (!ksp->errorifnotconverged || ksp->reason == KSP_DIVERGED_ITS, PETSC_COMM_SELF, PETSC_ERR_NOT_CONVERGED,
              "KSPSolve has not converged, reason %s; gcnsolve: %s", KSPConvergedReasons[ksp->reason], message);
  if (ksp->reason == KSP_DIVERGED_PC_FAILED)
    pc->failedreason = PC_FACTOR_NUMERIC_ZEROPIVOT;
  if (ksp->reason == KSP_DIVERGED_PC_FAILED || ksp->reason == KSP_DIVERGED_NANORINF)
    PetscCall (VecSet (ksp->vec_sol, INFINITY));
  return PetscInfo (ksp, "%s\n", message);
}
