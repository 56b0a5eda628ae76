! Upwind fluxes of Burgers' equation along lines, with a limited slope.
subroutine kernel(n, flux, u, offload) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int32_t), value :: n
  real(c_double), intent(inout) :: flux(n, n * n)
  real(c_double), intent(in) :: u(n, n * n)
  logical(c_bool), value :: offload
  real(c_double) :: left, right
  integer :: i, line

  !$omp target teams distribute parallel do if(target: offload)
  !$acc parallel loop gang worker present(u, flux) if(offload)
  do line = 1, n * n
    !$omp simd private(left, right)
    !$acc loop vector private(left, right)
    do i = 2, n - 1
      left = u(i, line) - u(i - 1, line)
      right = u(i + 1, line) - u(i, line)
      flux(i, line) = 0.5d0 * (u(i, line) + 0.5d0 * (max(0d0, min(left, right)) + min(0d0, max(left, right))))**2
    end do
  end do
end subroutine
