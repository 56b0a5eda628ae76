! A matrix product and a kernels region on arrays that stay on the device, in OpenACC Fortran.
! { dg-do run }
! { dg-options "-O0 -fopenacc" }
! { dg-options "-O3 -fopenacc" }
! { dg-archs all }
program arrays
  use openacc
  implicit none
  integer, parameter :: n = 70
  real :: a(n, n), b(n, 3), c(n, 3), element
  logical :: on_device
  integer :: i, j, k

  a = reshape([(real(mod(7 * i, 11)), i = 1, n * n)], shape(a))
  b = reshape([(real(mod(i, 5) - 2), i = 1, n * 3)], shape(b))
  !$acc data copyin(a, b) copyout(c, on_device)
  !$acc parallel loop gang worker collapse(2) num_gangs(2) private(element)
  do j = 1, 3
    do i = 1, n
      element = 0
      !$acc loop vector reduction(+: element)
      do k = 1, n
        element = element + a(k, i) * b(k, j)
      end do
      c(i, j) = element
    end do
  end do
  !$acc kernels
  c = 2 * c + 1
  on_device = acc_on_device(acc_device_radeon)
  !$acc end kernels
  !$acc end data
  if (.not. on_device) error stop "ran on the host"
  if (any(c /= 2 * matmul(transpose(a), b) + 1)) error stop "wrong product"
end program
