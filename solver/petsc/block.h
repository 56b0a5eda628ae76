/* block.h - A rank's diagonal block of a PETSc matrix, or its transpose, held by a handle of libgcnsolve.

   Nothing here is collective.  What the solver refuses is recorded in the block, not raised as an error, so that the
   ranks can agree on it first.  */
#pragma once
#include "include/gcnsolve.h"

#include <petscmat.h>

struct placement
{
  enum gcnsolve_api api;
  PetscInt device; /* Or PETSC_DECIDE.  */
};

enum trouble
{
  NO_TROUBLE,
  NUMERICAL, /* Other values may do, so the program gets a converged reason and goes on.  */
  FATAL
};

/* Starts as all zeros, but for IS_TRANSPOSED.  */
struct block
{
  bool is_transposed;
  Mat matrix;              /* Sequential AIJ or BAIJ: PETSc's own block, or a converted copy.  */
  struct gcnsolve *handle; /* NULL if there are no rows, or the pattern was refused.  */
  int32_t device;          /* Negative if it is the program's current one.  */

  /* A copy, since PETSc moves its own and the handle keeps pointers.  */
  struct gcnsolve_matrix pattern;
  PetscObjectId id;
  PetscObjectState state;
  uint64_t fingerprint;
  bool is_suspect; /* The next load compares the values, even if PETSc says that they have not changed.  */

  bool has_factors;
  PetscReal diagonal_spread; /* 0 until it is needed.  */
  enum trouble trouble;
  struct gcnsolve_result result; /* Of the last set-up or solve, or of what went wrong.  */
  PetscInt64 analyses, uploads, set_ups, solves, products, applications;
};

PetscErrorCode has_supported_type (Mat mat, PetscBool *is_supported);

/* Bring BLOCK up to date with MAT.  The analysis is kept if the pattern is the same, and so are the old factors.  */
PetscErrorCode block_load (struct block *block, Mat mat, struct placement placement);
PetscErrorCode block_clear (struct block *block);

/* These two leave their outcome in the block.  */
void block_prepare (struct block *block, const struct gcnsolve_options *options);
PetscErrorCode block_solve (struct block *block, const struct gcnsolve_options *options, Vec b, Vec x);

PetscErrorCode block_multiply (struct block *block, Vec x, Vec y);
PetscErrorCode block_precondition (struct block *block, Vec r, Vec z);
