! Gangs add to one variable.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8) :: u(n), total
  u = 1
  total = 0
  !$acc parallel loop gang copyin(u) copy(total) PICK(, reduction(+:total))
  do i = 1, n
    total = total + u(i) ! team-race: total
  end do
  if (total /= n) stop 1
end program
