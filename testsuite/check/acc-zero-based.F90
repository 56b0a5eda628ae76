! A loop over an allocatable array starts at 0.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8), allocatable :: u(:), v(:)
  allocate (u(n), v(n))
  u = 1
  !$acc parallel loop copyin(u) copyout(v)
  do i = 1, n
    v(i) = u(PICK(i - 1, i)) + 1 ! out-of-bounds: u
  end do
  if (v(1) /= 2) stop 1
end program
