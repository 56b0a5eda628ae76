! Teams count into one element.
#include "bug.inc"
program bug
  implicit none
  integer, parameter :: n = 4096
  integer :: i
  integer :: counts(8)
  counts = 0
  !$omp target teams distribute num_teams(4) map(counts)
  do i = 1, n
#ifdef FIXED
    !$omp atomic
#endif
    counts(mod(i, 8) + 1) = counts(mod(i, 8) + 1) + 1 ! team-race: counts
  end do
  if (counts(1) /= n / 8) stop 1
end program
