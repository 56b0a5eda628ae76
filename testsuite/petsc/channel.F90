! An ordinary PETSc program, which knows nothing of the plug-in: three implicit steps of two species that drift,
! diffuse and react in a channel.  The matrix is BAIJ unless -mat_type says otherwise, and changes at each step.
program channel
#include <petsc/finclude/petscksp.h>
  use petscksp
  implicit none
  PetscInt, parameter :: one = 1, species = 2, across = 24, cells = 40 * across
  Mat :: a
  Vec :: b, x
  KSP :: solver
  KSPConvergedReason :: reason
  PetscErrorCode :: ierr
  PetscInt :: step, widths(cells)
  PetscReal :: norm
  character(80) :: line

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(MatCreate(PETSC_COMM_WORLD, a, ierr))
  PetscCallA(MatSetSizes(a, PETSC_DECIDE, PETSC_DECIDE, species * cells, species * cells, ierr))
  PetscCallA(MatSetType(a, MATBAIJ, ierr))
  PetscCallA(MatSetFromOptions(a, ierr))
  widths = 5
  PetscCallA(MatXAIJSetPreallocation(a, species, widths, widths, widths, widths, ierr))
  PetscCallA(MatCreateVecs(a, x, b, ierr))
  PetscCallA(VecSet(x, 1d0, ierr))
  PetscCallA(KSPCreate(PETSC_COMM_WORLD, solver, ierr))
  PetscCallA(KSPSetTolerances(solver, 1d-11, 1d-50, 1d4, 500 * one, ierr))
  PetscCallA(KSPSetFromOptions(solver, ierr))

  do step = 1, 3
    call assemble(1d0 / step)
    PetscCallA(VecCopy(x, b, ierr))
    PetscCallA(KSPSetOperators(solver, a, a, ierr))
    PetscCallA(KSPSolve(solver, b, x, ierr))
    PetscCallA(KSPGetConvergedReason(solver, reason, ierr))
    if (reason <= 0) error stop 'not converged'
  end do
  PetscCallA(VecNorm(x, NORM_2, norm, ierr))
  write (line, '(a, f12.6, a)') 'norm', norm, new_line('a')
  PetscCallA(PetscPrintf(PETSC_COMM_WORLD, trim(line), ierr))

  PetscCallA(KSPDestroy(solver, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(VecDestroy(x, ierr))
  PetscCallA(MatDestroy(a, ierr))
  PetscCallA(PetscFinalize(ierr))

contains

  subroutine assemble(rate)
    PetscReal, intent(in) :: rate
    PetscScalar, parameter :: identity(4) = [1, 0, 0, 1], reaction(4) = [1d0, -0.25d0, -1d0, 0.25d0]
    PetscInt :: first, last, cell

    PetscCallA(MatGetOwnershipRange(a, first, last, ierr))
    do cell = first / species, last / species - 1
      call put(cell, cell, 23 * identity + rate * reaction)
      if (cell >= across) call put(cell, cell - across, -7 * identity)
      if (cell < cells - across) call put(cell, cell + across, -5 * identity)
      if (mod(cell, across) > 0) call put(cell, cell - 1, -5 * identity)
      if (mod(cell, across) < across - 1) call put(cell, cell + 1, -5 * identity)
    end do
    PetscCallA(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY, ierr))
    PetscCallA(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY, ierr))
  end subroutine

  subroutine put(row, column, values)
    PetscInt, intent(in) :: row, column
    PetscScalar, intent(in) :: values(4)

    PetscCallA(MatSetValuesBlocked(a, one, [row], one, [column], values, INSERT_VALUES, ierr))
  end subroutine
end program
