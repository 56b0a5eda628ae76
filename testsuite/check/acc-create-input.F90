! An input is only created.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8), allocatable :: rho(:), pressure(:)
  allocate (rho(n), pressure(n))
  rho = 2
  !$acc parallel loop PICK(create, copyin)(rho) copyout(pressure)
  do i = 1, n
    pressure(i) = 3 * rho(i) ! uninit-result: rho
  end do
  if (pressure(1) /= 6) stop 1
end program
