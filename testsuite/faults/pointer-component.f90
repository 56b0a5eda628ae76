! A derived type is copied without the array that its pointer component names.  The report gives the Fortran line.
! { dg-do run }
! { dg-options "-O2 -g -fopenacc" }
! { dg-shouldfail "the array is not mapped" }
! { dg-output "softgcn: memory fault in kernel MAIN__._omp_fn.0 .*host memory that is not mapped.*" }
! { dg-output "in first at \\S*pointer-component.f90:17 .inlined.\n.* in MAIN__._omp_fn.0 at \\S*pointer-component.f90:28" }
module fields
  implicit none
  type field
    real, pointer :: values(:)
  end type
contains
  subroutine first(f, total)
    !$acc routine seq
    type(field), intent(in) :: f
    real, volatile :: total
    total = f%values(1)
  end subroutine
end module

program main
  use fields
  implicit none
  type(field) :: f
  real :: total
  allocate(f%values(100), source=1.0)
  !$acc parallel num_gangs(1) copyin(f) copyout(total)
  call first(f, total)
  !$acc end parallel
  print *, total
end program
