! An array that is updated is mapped "from".
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real :: u(n)
  u = 1
  !$omp target teams distribute parallel do simd map(PICK(from, tofrom): u)
  do i = 1, n
    u(i) = 2 * u(i) ! uninit-result: u
  end do
  if (u(2) /= 2) stop 1
end program
