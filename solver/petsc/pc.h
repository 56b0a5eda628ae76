/* pc.h - The preconditioner type "gcnsolve".

   PETSc calls a preconditioner before and after each KSPSolve.  Between the two calls, either the KSP's method is
   replaced by a whole solve on the device, or the product of the operator's diagonal block is moved there.  */
#pragma once
#include "solver/petsc/block.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

/* What a solve with the matrices needs, or one with their transposes.  */
struct side
{
  struct block pmat, amat; /* AMAT is unused while the two matrices are one.  */
  bool is_stale;           /* PETSc has asked for a new preconditioner.  The same on all ranks, like the next.  */
  bool has_failed;
};

struct gcn_pc
{
  struct placement placement;
  struct gcnsolve_options recipe; /* Only its method, preconditioner and precision.  */
  PetscBool allows_whole_solve, checks_values;
  PetscReal preonly_rtol; /* That KSP reads no tolerances.  */
  struct side sides[2];   /* Plain and transposed.  */

  /* During a solve: what has been replaced.  */
  PetscErrorCode (*own_solve) (KSP);
  Mat diverted;
  void (*own_products[2]) (void);

  /* For the viewer.  */
  bool was_whole, is_transposed;
  const char *obstacle;
};

extern PetscLogEvent set_up_event;

PetscErrorCode create_pc (PC pc);
PetscErrorCode view_pc (PC pc, PetscViewer viewer);

static inline struct block *
operator_block (PC pc, bool is_transposed)
{
  struct side *side = &((struct gcn_pc *)pc->data)->sides[is_transposed];
  return pc->mat == pc->pmat ? &side->pmat : &side->amat;
}

/* Have MatMult and MatMultTranspose use the device for the operator's diagonal block, if its type allows; and undo it.
 */
PetscErrorCode divert_products (PC pc);
PetscErrorCode restore_products (PC pc);

/* Why KSP cannot be replaced by a whole solve, or NULL.  */
const char *find_obstacle (KSP ksp);
bool is_preonly (KSP ksp);
PetscErrorCode solve_whole (KSP ksp);
