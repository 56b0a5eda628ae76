/* A program keeps data on its own device across a solve that the plug-in runs on another.  */
#include "check.h"

#include <openacc.h>
#include <petscksp.h>

int
main (int argc, char **argv)
{
  Mat a;
  Vec b, x;
  KSP ksp;
  int kept[1] = { 0 };
  PetscCall (PetscInitialize (&argc, &argv, NULL, NULL));
  PetscCall (MatCreateAIJ (PETSC_COMM_WORLD, 8, 8, PETSC_DECIDE, PETSC_DECIDE, 1, NULL, 0, NULL, &a));
  PetscCall (MatCreateVecs (a, &x, &b));
  PetscCall (VecSet (b, 2));
  PetscCall (MatDiagonalSet (a, b, INSERT_VALUES));
  PetscCall (KSPCreate (PETSC_COMM_WORLD, &ksp));
  PetscCall (KSPSetOperators (ksp, a, a));
  PetscCall (KSPSetFromOptions (ksp));
#pragma acc enter data copyin(kept)
#pragma acc parallel num_gangs(1) present(kept)
  kept[0] = acc_on_device (acc_device_radeon);
  PetscCall (KSPSolve (ksp, b, x));
#pragma acc exit data copyout(kept)
  CHECK (kept[0]);
  return PetscFinalize ();
}
