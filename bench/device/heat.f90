! One explicit step of the heat equation.
subroutine kernel(n, v, u, offload) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int32_t), value :: n
  real(c_double), intent(inout) :: v(n, n, n)
  real(c_double), intent(in) :: u(n, n, n)
  logical(c_bool), value :: offload
  integer :: i, j, k

  !$omp target teams distribute parallel do collapse(2) if(target: offload)
  !$acc parallel loop gang worker collapse(2) present(u, v) if(offload)
  do k = 2, n - 1
    do j = 2, n - 1
      !$omp simd
      !$acc loop vector
      do i = 2, n - 1
        v(i, j, k) = 0.4d0 * u(i, j, k) + 0.1d0 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) &
                                                   + u(i, j, k - 1) + u(i, j, k + 1))
      end do
    end do
  end do
end subroutine
