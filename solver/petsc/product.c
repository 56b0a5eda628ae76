/* product.c - Run the diagonal block's share of MatMult on the device.

   A parallel matrix starts its halo exchange, calls the product of its diagonal block, ends the exchange and adds the
   off-diagonal block's product.  Replacing the one operation leaves all the rest to PETSc.  */
#include "solver/petsc/pc.h"

static const char owner_key[] = "gcnsolve_pc";

static PetscErrorCode
multiply_side (Mat local, bool is_transposed, Vec x, Vec y)
{
  PetscContainer container;
  PC pc;
  PetscCall (PetscObjectQuery ((PetscObject)local, owner_key, (PetscObject *)&container));
  PetscCheck (container, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
              "This matrix was copied from the operator of an unfinished gcnsolve solve; copy it before or after");
  PetscCall (PetscContainerGetPointer (container, (void **)&pc));
  const struct gcn_pc *self = pc->data;
  struct block *block = operator_block (pc, is_transposed);
  /* A solve that ended in an error leaves the product diverted, and the KSP may have another operator by now.  */
  PetscBool is_operator;
  Mat operators_block = NULL;
  PetscCall (has_supported_type (pc->mat, &is_operator));
  if (is_operator)
    PetscCall (MatGetDiagonalBlock (pc->mat, &operators_block));
  if (operators_block == local)
    PetscCall (block_load (block, pc->mat, self->placement));
  /* The solver refuses a block with an empty row or an odd shape, which an operator may well have.  */
  if (operators_block != local || !block->handle || block->trouble == FATAL)
    return ((PetscErrorCode (*) (Mat, Vec, Vec))self->own_products[is_transposed]) (local, x, y);
  const struct gcnsolve_matrix *m = &block->pattern;
  PetscCall (PetscLogFlops (2.0 * m->offsets[m->rows] * PetscSqr (PetscMax (m->block_size, 1))));
  return block_multiply (block, x, y);
}

static PetscErrorCode
multiply (Mat local, Vec x, Vec y)
{
  return multiply_side (local, false, x, y);
}

static PetscErrorCode
multiply_transpose (Mat local, Vec x, Vec y)
{
  return multiply_side (local, true, x, y);
}

static const struct
{
  MatOperation operation;
  void (*ours) (void);
} products[]
    = { { MATOP_MULT, (void (*) (void))multiply }, { MATOP_MULT_TRANSPOSE, (void (*) (void))multiply_transpose } };

PetscErrorCode
divert_products (PC pc)
{
  struct gcn_pc *self = pc->data;
  PetscBool is_supported;
  PetscContainer container;
  Mat local;
  PetscCall (has_supported_type (pc->mat, &is_supported));
  if (!is_supported)
    return 0;
  PetscCall (MatGetDiagonalBlock (pc->mat, &local));
  PetscCall (PetscObjectQuery ((PetscObject)local, owner_key, (PetscObject *)&container));
  if (container)
    return 0;
  PetscCall (PetscContainerCreate (PETSC_COMM_SELF, &container));
  PetscCall (PetscContainerSetPointer (container, pc));
  PetscCall (PetscObjectCompose ((PetscObject)local, owner_key, (PetscObject)container));
  PetscCall (PetscContainerDestroy (&container));
  PetscCall (PetscObjectReference ((PetscObject)(self->diverted = local)));
  for (int i = 0; i < 2; i++)
    {
      PetscCall (MatGetOperation (local, products[i].operation, &self->own_products[i]));
      PetscCall (MatSetOperation (local, products[i].operation, products[i].ours));
    }
  return 0;
}

PetscErrorCode
restore_products (PC pc)
{
  struct gcn_pc *self = pc->data;
  if (!self->diverted)
    return 0;
  for (int i = 0; i < 2; i++)
    {
      /* An assembly may have chosen another product meanwhile.  */
      void (*current) (void);
      PetscCall (MatGetOperation (self->diverted, products[i].operation, &current));
      if (current == products[i].ours)
        PetscCall (MatSetOperation (self->diverted, products[i].operation, self->own_products[i]));
    }
  PetscCall (PetscObjectCompose ((PetscObject)self->diverted, owner_key, NULL));
  return MatDestroy (&self->diverted);
}
