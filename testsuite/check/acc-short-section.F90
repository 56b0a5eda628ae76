! A section leaves out the last element.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  real(8) :: field(n)
  field = 1
  !$acc parallel loop copy(field(1:PICK(n - 1, n)))
  do i = 1, n
    field(i) = 2 ! out-of-bounds: field
  end do
  if (field(n) /= 2) stop 1
end program
