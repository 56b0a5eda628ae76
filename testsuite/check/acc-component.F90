! A derived type is copied without its allocatable component.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  type mesh
    integer :: cells
    real(8), allocatable :: density(:)
  end type
  type(mesh) :: grid
  allocate (grid%density(n))
  grid%cells = n
  !$acc data copyin(grid)
  !$acc parallel loop PICK(present(grid), copyout(grid%density))
  do i = 1, n
    grid%density(i) = grid%cells ! host-pointer: grid%density
  end do
  !$acc end data
  if (grid%density(1) /= n) stop 1
end program
