! Teams share the bounds of an explicit-shape array, which GCC's code writes back unchanged.  That is no race.
! { dg-do run }
! { dg-options "-g -O3 -fopenmp" }
! { dg-run-options "--check" }
! { dg-skip-variants "stock stock-rocr rocr rocr6 gpu" "the checker needs our plugin and our runtime" }
! { dg-output "^gcn: check: 0 errors, 0 warnings, 0 notes" }
module kernels
contains
  subroutine smooth(n, v, u)
    integer, value :: n
    real(8) :: v(n, n, n), u(n, n, n)
    integer :: i, j, k
    !$omp target teams distribute parallel do collapse(2) num_teams(3)
    do k = 2, n - 1
      do j = 2, n - 1
        !$omp simd
        do i = 2, n - 1
          v(i, j, k) = u(i, j - 1, k) + u(i, j, k + 1)
        end do
      end do
    end do
  end subroutine
end module

program correct
  use kernels
  real(8) :: u(12, 12, 12) = 1, v(12, 12, 12) = 0
  call smooth(12, v, u)
  if (v(2, 2, 2) /= 2) stop 1
end program
