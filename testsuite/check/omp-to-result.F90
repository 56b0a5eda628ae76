! A result is mapped "to".
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8), allocatable :: u(:)
  allocate (u(n))
  u = 1
  !$omp target teams distribute parallel do map(PICK(to, tofrom): u)
  do i = 1, n
    u(i) = u(i) + i ! dropped-result: u
  end do
  if (u(2) /= 3) stop 1
end program
