/* Time PETSc on one of gcn-solve's problems, with the generic right-hand side.

   Usage: mpirun -n RANKS petsc euler|poisson N ROUNDS OPTIONS...
   For each string of OPTIONS it prints the best time for set-up plus solve, the iterations and the true residual.  */
#if __has_include(<petscksp.h>)
#include "solver/io/problems.h"

#include <math.h>
#include <petscksp.h>

/* Each rank takes a slab of rows.  Blocks get PETSc's block format.  */
static PetscErrorCode
distribute (const struct sparse *whole, Mat *a)
{
  PetscInt rows = PETSC_DECIDE, all_rows = whole->rows, end, *offsets;
  const PetscInt b = whole->block_size;
  PetscCall (PetscSplitOwnership (PETSC_COMM_WORLD, &rows, &all_rows));
  PetscCallMPI (MPI_Scan (&rows, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  const int64_t *first = whole->offsets + end - rows;
  PetscCall (PetscMalloc1 (rows + 1, &offsets));
  for (PetscInt i = 0; i <= rows; i++)
    offsets[i] = (PetscInt)(first[i] - first[0]);
  const PetscInt *columns = whole->indices + first[0];
  const double *values = whole->values + first[0] * b * b;
  if (b == 1)
    PetscCall (
        MatCreateMPIAIJWithArrays (PETSC_COMM_WORLD, rows, rows, all_rows, all_rows, offsets, columns, values, a));
  else
    {
      PetscCall (
          MatCreateBAIJ (PETSC_COMM_WORLD, b, rows * b, rows * b, all_rows * b, all_rows * b, 7, NULL, 2, NULL, a));
      PetscCall (MatSetOption (*a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
      for (PetscInt i = 0, row = end - rows; i < rows; i++, row++)
        for (PetscInt k = offsets[i]; k < offsets[i + 1]; k++)
          PetscCall (MatSetValuesBlocked (*a, 1, &row, 1, columns + k, values + (int64_t)k * b * b, INSERT_VALUES));
      PetscCall (MatAssemblyBegin (*a, MAT_FINAL_ASSEMBLY));
      PetscCall (MatAssemblyEnd (*a, MAT_FINAL_ASSEMBLY));
    }
  return PetscFree (offsets);
}

static PetscErrorCode
fill_generic (Vec b)
{
  PetscInt first, end;
  PetscScalar *elements;
  PetscCall (VecGetOwnershipRange (b, &first, &end));
  PetscCall (VecGetArray (b, &elements));
  for (PetscInt r = first; r < end; r++)
    elements[r - first] = generic_element (r);
  return VecRestoreArray (b, &elements);
}

static PetscErrorCode
time_solve (Mat a, Vec b, Vec x, double *seconds, PetscInt *iterations)
{
  KSP ksp;
  PetscCall (KSPCreate (PETSC_COMM_WORLD, &ksp));
  PetscCall (KSPSetOperators (ksp, a, a));
  PetscCall (KSPSetTolerances (ksp, 1e-8, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall (KSPSetNormType (ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall (KSPSetFromOptions (ksp));
  PetscCallMPI (MPI_Barrier (PETSC_COMM_WORLD));
  const double start = MPI_Wtime ();
  PetscCall (KSPSolve (ksp, b, x));
  PetscCallMPI (MPI_Barrier (PETSC_COMM_WORLD));
  *seconds = fmin (*seconds, MPI_Wtime () - start);
  PetscCall (KSPGetIterationNumber (ksp, iterations));
  return KSPDestroy (&ksp);
}

int
main (int argc, char **argv)
{
  PetscCall (PetscInitializeNoArguments ());
  PetscCheck (argc > 4, PETSC_COMM_WORLD, PETSC_ERR_USER, "usage: petsc euler|poisson N ROUNDS OPTIONS...");
  struct sparse whole;
  const int32_t n = (int32_t)strtol (argv[2], NULL, 10);
  const bool is_made = strcmp (argv[1], "euler") == 0 ? generate_euler (n, 50, &whole) : generate_poisson (n, &whole);
  PetscCheck (is_made, PETSC_COMM_WORLD, PETSC_ERR_MEM, "the problem is too large");
  Mat a;
  Vec x, b, r;
  PetscCall (distribute (&whole, &a));
  sparse_free (&whole);
  PetscCall (MatCreateVecs (a, &x, &b));
  PetscCall (VecDuplicate (b, &r));
  PetscCall (fill_generic (b));
  for (int i = 4; i < argc; i++)
    {
      double seconds = INFINITY, r_norm, b_norm;
      PetscInt iterations = 0;
      PetscCall (PetscOptionsClear (NULL));
      PetscCall (PetscOptionsInsertString (NULL, argv[i]));
      for (long round = strtol (argv[3], NULL, 10); round > 0; round--)
        PetscCall (time_solve (a, b, x, &seconds, &iterations));
      PetscCall (MatResidual (a, b, x, r));
      PetscCall (VecNorm (r, NORM_2, &r_norm));
      PetscCall (VecNorm (b, NORM_2, &b_norm));
      PetscCall (PetscPrintf (PETSC_COMM_WORLD, "%f %" PetscInt_FMT " %.2e\n", seconds, iterations, r_norm / b_norm));
    }
  return PetscFinalize ();
}
#endif
