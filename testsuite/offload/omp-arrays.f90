! Allocatable and assumed-shape arrays, module procedures and reductions in OpenMP Fortran.
! { dg-do run }
! { dg-options "-O3 -fopenmp" }
! { dg-archs all }
module stencil
  implicit none
contains
  pure real(8) function laplacian(centre, around)
    !$omp declare target
    real(8), value :: centre, around
    laplacian = around - 4 * centre
  end function

  subroutine apply(u, f)
    real(8), intent(in) :: u(:, :)
    real(8), intent(inout) :: f(:, :)
    integer :: i, j
    !$omp target teams distribute parallel do simd collapse(2) num_teams(3) map(to: u) map(f)
    do j = 2, size(u, 2) - 1
      do i = 2, size(u, 1) - 1
        f(i, j) = laplacian(u(i, j), u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
      end do
    end do
  end subroutine
end module

program arrays
  use omp_lib
  use stencil
  implicit none
  real(8), allocatable :: u(:, :), f(:, :)
  complex(8) :: total
  logical :: on_host
  integer :: i, j

  u = reshape([((real(i**2 + 2 * j**2, 8), i = 1, 131), j = 1, 37)], [131, 37])
  allocate (f(131, 37), source=0d0)
  call apply(u, f)
  if (any(f(2:130, 2:36) /= 6) .or. sum(f) /= 6 * 129 * 35) error stop "wrong stencil"

  total = 0
  on_host = .false.
  !$omp target teams distribute parallel do num_teams(2) reduction(+: total) reduction(.or.: on_host)
  do j = 1, 37
    total = total + cmplx(sum(f(:, j)), j, 8)
    on_host = on_host .or. omp_is_initial_device()
  end do
  if (on_host) error stop "ran on the host"
  if (total /= cmplx(6 * 129 * 35, 37 * 19, 8)) error stop "wrong reduction"
end program
