! acc_attach and acc_detach on each kind of pointer.
program attach
  use, intrinsic :: iso_c_binding
  use openacc
  implicit none
  type point
    real :: x, y
  end type
  type holder
    real(8), pointer :: scalar => null()
    integer, allocatable :: count
    type(point), pointer :: points(:) => null()
    type(point), allocatable :: grid(:, :)
    logical, allocatable :: mask(:, :, :)
    character(2), pointer :: names(:) => null()
  end type
  type(holder), target :: h
  real(8), target :: weight = 3
  type(point), target :: line(4) = point(1, 2)
  real :: total
  integer :: bounds(2)

  ! Nothing happens while the pointer or its target is absent, or to a pointer that is not attached.
  h%scalar => weight
  call acc_attach(h%scalar)
  call acc_detach(h%scalar)
  call acc_copyin(h)
  call acc_attach(h%scalar)
  call acc_detach_async(h%scalar, 1)
  call acc_attach(h%points)
  call acc_detach_finalize(h%points)
  call acc_copyin(weight)
  call acc_detach(h%scalar)
  if (.not. c_associated(scalar_on_device(), c_loc(weight))) stop 1

  ! The arrays get their bounds only now, with H on the device.
  h%points(-1:) => line
  allocate (h%count, source=7)
  allocate (h%grid(2, 3), source=point(10, 20))
  allocate (h%mask(1, 2, 3), source=.true.)
  allocate (h%names(2), source="ab")
  call acc_copyin(h%count)
  call acc_copyin(line)
  call acc_copyin(h%grid)
  call acc_copyin(h%mask)
  call acc_copyin(h%names, 4)
  call acc_attach(h%scalar)
  call acc_attach_async(h%count, 2)
  call acc_attach(ptr_addr=h%points)
  call acc_attach_async(h%grid, async_arg=2)
  call acc_attach(h%mask)
  call acc_attach_async(h%names, 2)
  call acc_wait(2)
  !$acc serial present(h) copyout(total, bounds)
  total = real(h%scalar) + h%count + h%points(2)%y + h%grid(2, 3)%y
  if (.not. (acc_on_device(acc_device_radeon) .and. h%mask(1, 2, 3) .and. h%names(2)(2:2) == "b")) total = 0
  bounds = [lbound(h%points, 1), ubound(h%grid, 2)]
  !$acc end serial
  if (total /= 32 .or. any(bounds /= [-1, 3])) stop 2

  ! Attachments are counted.
  call acc_attach(h%scalar)
  call acc_attach(h%scalar)
  call acc_detach(h%scalar)
  if (.not. c_associated(scalar_on_device(), acc_deviceptr(weight))) stop 3
  call acc_detach_finalize_async(h%scalar, 3)
  call acc_wait(3)
  if (.not. c_associated(scalar_on_device(), c_loc(weight))) stop 4
  nullify (h%scalar)
  call acc_attach(h%scalar)
  if (c_associated(scalar_on_device())) stop 5

  ! The host gets its own addresses back, even that of a target which has left the device.
  call acc_delete(line)
  call acc_detach(h%points)
  call acc_detach(h%count)
  call acc_detach_finalize(h%grid)
  call acc_detach(h%mask)
  call acc_detach_async(h%names, 2)
  call acc_wait(2)
  call acc_copyout(h)
  if (.not. associated(h%points, line) .or. h%count /= 7 .or. h%grid(1, 1)%x /= 10 .or. h%names(1) /= "ab") stop 6
  deallocate (h%count, h%grid, h%mask, h%names)

contains
  type(c_ptr) function scalar_on_device() result(address)
    call acc_memcpy_from_device(address, acc_deviceptr(h), c_sizeof(address))
  end function
end program
