! The host sets a boundary value inside the data region.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8) :: u(n), v(n)
  u = 0
  !$acc data copyin(u) copyout(v)
  u(1) = 5
  !$acc update device(u(1:1)) if(PICK(.false., .true.))
  !$acc parallel loop
  do i = 1, n
    v(i) = u(i) + 1 ! stale-read: u
  end do
  !$acc end data
  if (v(1) /= 6) stop 1
end program
