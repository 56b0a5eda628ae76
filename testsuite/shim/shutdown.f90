! acc_shutdown_device frees Fortran's data, however that was mapped.
module state
  implicit none
  ! With this, gfortran makes the main program a data region, inside which it then changes its device.
  real, allocatable :: declared(:)
  !$acc declare create(declared)
end module

program shutdown
  use openacc
  use state
  implicit none
  integer, parameter :: n = 2**22
  type large
    real :: values(n)
  end type
  real, allocatable :: a(:), b(:)
  type(large), pointer :: scalar

  allocate (a(n), b(n), scalar)
  call acc_set_device_num(1, acc_device_radeon)
  !$acc enter data create(a)
  call expect_freed(1)
  call enter_explicit_shape(a)
  call enter_explicit_shape(b)
  call expect_freed(2)
  call enter_assumed_shape(b)
  call expect_freed(1)
  call enter_pointer(scalar)
  call expect_freed(1)
  call acc_shutdown_device(2, acc_device_radeon)
  deallocate (a, b, scalar)

contains
  subroutine enter_explicit_shape(array)
    real :: array(n)
    !$acc enter data create(array)
  end subroutine

  subroutine enter_assumed_shape(array)
    real :: array(:)
    !$acc enter data create(array)
  end subroutine

  subroutine enter_pointer(pointer)
    type(large), pointer :: pointer
    !$acc enter data create(pointer)
  end subroutine

  subroutine expect_freed(arrays)
    integer, intent(in) :: arrays
    integer(8) :: before
    before = acc_get_property(1, acc_device_radeon, acc_property_free_memory)
    call acc_shutdown_device(1, acc_device_radeon)
    if (acc_get_property(1, acc_device_radeon, acc_property_free_memory) - before < 4 * n * arrays) stop 1
  end subroutine
end program
