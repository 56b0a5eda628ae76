! A data region ends while a queue is busy.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8) :: u(n)
  !$acc data copyout(u) ! queue-race: u
  !$acc parallel loop async
  do i = 1, n
    u(i) = i
  end do
#ifdef FIXED
  !$acc wait
#endif
  !$acc end data
  if (u(2) /= 2) stop 1
end program
