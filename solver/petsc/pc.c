#include "solver/petsc/pc.h"

#include <math.h>

/* The solvers that PETSc makes inside a preconditioner all get a prefix and an indentation.  That of a SNES gets only
   the second, and one of the program's own at most the first.  */
static bool
is_nested (PetscObject solver)
{
  return solver->prefix && *solver->prefix && solver->tablevel > 0;
}

static PetscErrorCode
refuse_many_vectors (PC pc, Mat x, Mat y)
{
  (void)x, (void)y;
  SETERRQ (PetscObjectComm ((PetscObject)pc), PETSC_ERR_SUP,
           "gcnsolve is not a direct solver, so applying it once to a block of vectors would not solve for them; use "
           "-ksp_type gmres, or -pc_gcnsolve_whole_solve false if one application is meant");
}

/* The work waits for the first solve or application, as only the KSP shows which preconditioner is needed.  */
static PetscErrorCode
set_up (PC pc)
{
  struct gcn_pc *self = pc->data;
  PetscBool is_supported;
  PetscCall (has_supported_type (pc->pmat, &is_supported));
  PetscCheck (is_supported, PetscObjectComm ((PetscObject)pc), PETSC_ERR_SUP,
              "gcnsolve builds its preconditioner from an AIJ, BAIJ or SBAIJ matrix, not from one of type %s; give "
              "KSPSetOperators such a matrix as its third argument",
              ((PetscObject)pc->pmat)->type_name);
  self->sides[0].is_stale = self->sides[1].is_stale = true;
  pc->failedreason = PC_NOERROR;
  pc->ops->matapply = self->allows_whole_solve && !is_nested ((PetscObject)pc) ? refuse_many_vectors : NULL;
  return 0;
}

static PetscErrorCode
prepare_locally (PC pc, struct side *side)
{
  const struct gcn_pc *self = pc->data;
  if (side->pmat.has_factors && !side->is_stale)
    return 0;
  /* Most of PETSc's methods need an exactly linear preconditioner, which one in single precision is not.  */
  const struct gcnsolve_options options
      = { .method = self->recipe.method == GCNSOLVE_DIRECT ? GCNSOLVE_DIRECT : GCNSOLVE_METHOD_AUTO,
          .preconditioner = self->recipe.preconditioner,
          .precision = self->recipe.precision ? self->recipe.precision : GCNSOLVE_DOUBLE };
  PetscCall (block_load (&side->pmat, pc->pmat, self->placement));
  block_prepare (&side->pmat, &options);
  return 0;
}

/* Make the worst trouble of any rank that of all, so that none is left waiting for another.  */
static PetscErrorCode
agree (PC pc, struct side *side)
{
  MPI_Comm comm = PetscObjectComm ((PetscObject)pc);
  struct
  {
    PetscMPIInt trouble, rank;
  } worst = { (PetscMPIInt)side->pmat.trouble, 0 };
  PetscCallMPI (MPI_Comm_rank (comm, &worst.rank));
  PetscCallMPI (MPI_Allreduce (MPI_IN_PLACE, &worst, 1, MPI_2INT, MPI_MAXLOC, comm));
  side->has_failed = worst.trouble != NO_TROUBLE;
  side->is_stale = side->has_failed;
  pc->failedreason = side->has_failed ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_NOERROR;
  if (!side->has_failed)
    return 0;
  struct gcnsolve_result result = side->pmat.result;
  PetscCallMPI (MPI_Bcast (result.message, sizeof result.message, MPI_CHAR, worst.rank, comm));
  PetscCheck (worst.trouble == NUMERICAL && !pc->erroriffailure, comm,
              worst.trouble == FATAL ? PETSC_ERR_LIB : PETSC_ERR_MAT_LU_ZRPVT, "gcnsolve, in the block of rank %d: %s",
              worst.rank, result.message);
  return PetscInfo (pc, "In the block of rank %d: %s\n", worst.rank, result.message);
}

static PetscErrorCode
prepare (PC pc, struct side *side)
{
  PetscCall (PetscLogEventBegin (set_up_event, pc, 0, 0, 0));
  PetscCall (prepare_locally (pc, side));
  PetscCall (agree (pc, side));
  return PetscLogEventEnd (set_up_event, pc, 0, 0, 0);
}

static PetscErrorCode
apply_side (PC pc, bool is_transposed, Vec r, Vec z)
{
  struct side *side = &((struct gcn_pc *)pc->data)->sides[is_transposed];
  if (side->is_stale)
    PetscCall (prepare (pc, side));
  else if (side->pmat.handle)
    PetscCall (prepare_locally (pc, side));
  /* This is how a KSP learns of a failed preconditioner.  */
  if (side->has_failed)
    return VecSet (z, INFINITY);
  return block_precondition (&side->pmat, r, z);
}

static PetscErrorCode
apply (PC pc, Vec r, Vec z)
{
  return apply_side (pc, false, r, z);
}

static PetscErrorCode
apply_transpose (PC pc, Vec r, Vec z)
{
  return apply_side (pc, true, r, z);
}

/* A new pattern does away with a lagged preconditioner, and that must not happen in the middle of an iteration.  */
static PetscErrorCode
load_operator (PC pc, bool is_transposed)
{
  const struct gcn_pc *self = pc->data;
  PetscBool is_supported;
  PetscCall (has_supported_type (pc->mat, &is_supported));
  PetscCall (PetscLogEventBegin (set_up_event, pc, 0, 0, 0));
  for (int i = 0; i < 2 && is_supported; i++)
    if (i == is_transposed || operator_block (pc, i)->handle)
      PetscCall (block_load (operator_block (pc, i), pc->mat, self->placement));
  return PetscLogEventEnd (set_up_event, pc, 0, 0, 0);
}

/* It puts the KSP's own method back first, since an error would skip after_solve.  */
static PetscErrorCode
stand_in_for_method (KSP ksp)
{
  const struct gcn_pc *self = ksp->pc->data;
  ksp->ops->solve = self->own_solve;
  return solve_whole (ksp);
}

static PetscErrorCode
before_solve (PC pc, KSP ksp, Vec b, Vec x)
{
  (void)b, (void)x;
  struct gcn_pc *self = pc->data;
  PetscCall (restore_products (pc));
  /* After a change in place, PETSc would do this only at the first application.  */
  PetscCall (PCSetUp (pc));
  self->was_whole = false;
  self->is_transposed = ksp->transpose_solve;
  self->obstacle = NULL;
  if (is_preonly (ksp) && (is_nested ((PetscObject)ksp) || !self->allows_whole_solve))
    return 0;

  self->obstacle = self->allows_whole_solve ? find_obstacle (ksp) : "-pc_gcnsolve_whole_solve is false";
  PetscCheck (!self->obstacle || !is_preonly (ksp), PetscObjectComm ((PetscObject)pc), PETSC_ERR_SUP,
              "gcnsolve cannot solve under -ksp_type preonly, as %s; use -ksp_type gmres, or "
              "-pc_gcnsolve_whole_solve false if one application of the preconditioner is meant",
              self->obstacle);
  for (int i = 0; i < 2; i++)
    (self->obstacle ? operator_block (pc, i) : &self->sides[i].pmat)->is_suspect = self->checks_values;
  if (!self->obstacle)
    {
      self->was_whole = true;
      self->own_solve = ksp->ops->solve == stand_in_for_method ? self->own_solve : ksp->ops->solve;
      ksp->ops->solve = stand_in_for_method;
      return 0;
    }
  PetscCall (PetscInfo (pc, "PETSc iterates, as %s\n", self->obstacle));
  PetscCall (load_operator (pc, ksp->transpose_solve));
  PetscCall (prepare (pc, &self->sides[ksp->transpose_solve]));
  /* The KSP has taken its reason from the solve before.  */
  ksp->reason = pc->failedreason ? KSP_DIVERGED_PC_FAILED : KSP_CONVERGED_ITERATING;
  return divert_products (pc);
}

static PetscErrorCode
after_solve (PC pc, KSP ksp, Vec b, Vec x)
{
  (void)ksp, (void)b, (void)x;
  return restore_products (pc);
}

static PetscErrorCode
reset (PC pc)
{
  struct gcn_pc *self = pc->data;
  PetscCall (restore_products (pc));
  for (int i = 0; i < 2; i++)
    {
      PetscCall (block_clear (&self->sides[i].pmat));
      PetscCall (block_clear (&self->sides[i].amat));
      self->sides[i].is_stale = true;
    }
  return 0;
}

static PetscErrorCode
destroy (PC pc)
{
  PetscCall (reset (pc));
  return PetscFree (pc->data);
}

static PetscErrorCode
set_from_options (PC pc, PetscOptionItems *PetscOptionsObject)
{
  struct gcn_pc *self = pc->data;
  const struct
  {
    const char *option, *text, *const *names;
    unsigned *value;
  } choices[] = {
    { "-pc_gcnsolve_api", "Offload with OpenACC or OpenMP, or use host threads", gcnsolve_api_names,
      &self->placement.api },
    { "-pc_gcnsolve_method", "Method of a whole solve", gcnsolve_method_names, &self->recipe.method },
    { "-pc_gcnsolve_preconditioner", "Preconditioner of each rank's block", gcnsolve_preconditioner_names,
      &self->recipe.preconditioner },
    { "-pc_gcnsolve_precision", "Precision of the preconditioner", gcnsolve_precision_names, &self->recipe.precision },
  };
  bool has_changed = false;
  PetscOptionsHeadBegin (PetscOptionsObject, "gcnsolve options");
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH (choices); i++)
    {
      const char *const *names = choices[i].names;
      PetscInt count = 0, choice = (PetscInt)*choices[i].value;
      while (names[count])
        count++;
      PetscCall (
          PetscOptionsEList (choices[i].option, choices[i].text, "", names, count, names[choice], &choice, NULL));
      has_changed |= *choices[i].value != (unsigned)choice;
      *choices[i].value = (unsigned)choice;
    }
  const PetscInt device = self->placement.device;
  PetscCall (PetscOptionsBoundedInt ("-pc_gcnsolve_device", "Device number, or -1 to go by the rank on this machine",
                                     "", device, &self->placement.device, NULL, PETSC_DECIDE));
  PetscCall (PetscOptionsBool ("-pc_gcnsolve_whole_solve", "On one rank, run the whole solve on the device", "",
                               self->allows_whole_solve, &self->allows_whole_solve, NULL));
  PetscCall (PetscOptionsBool ("-pc_gcnsolve_check_values", "Notice values that changed without PETSc being told", "",
                               self->checks_values, &self->checks_values, NULL));
  PetscCall (PetscOptionsReal ("-pc_gcnsolve_preonly_rtol", "Tolerance of a whole solve under -ksp_type preonly", "",
                               self->preonly_rtol, &self->preonly_rtol, NULL));
  PetscOptionsHeadEnd ();
  return has_changed || device != self->placement.device ? reset (pc) : 0;
}

PetscErrorCode
create_pc (PC pc)
{
  struct gcn_pc *self;
  PetscCall (PetscNew (&self));
  self->placement.device = PETSC_DECIDE;
  self->preonly_rtol = 1e-12;
  self->allows_whole_solve = self->checks_values = PETSC_TRUE;
  self->sides[1].pmat.is_transposed = self->sides[1].amat.is_transposed = true;
  pc->data = self;
  *pc->ops = (struct _PCOps){ .setup = set_up,
                              .apply = apply,
                              .applytranspose = apply_transpose,
                              .presolve = before_solve,
                              .postsolve = after_solve,
                              .setfromoptions = set_from_options,
                              .view = view_pc,
                              .reset = reset,
                              .destroy = destroy };
  return 0;
}
