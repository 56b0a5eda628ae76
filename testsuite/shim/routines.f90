! The shim's additions, through its Fortran modules.
program routines
  use, intrinsic :: iso_c_binding
  use openacc
  use omp_lib_shim
  implicit none
  real, target :: a(100), b(100)
  type(c_ptr) :: block
  logical :: on_device
  integer :: i

  call acc_init_device(0, acc_device_radeon)
  call acc_set_default_async(4)
  if (acc_get_default_async() /= 4) stop 1
  call acc_set_default_async(acc_async_default)
  if (acc_wait_any(2, [acc_async_sync, 3]) /= 2 .or. .not. acc_async_test_device(3, 1)) stop 2

  a = [(i, i = 1, 100)]
  block = acc_malloc(c_sizeof(a))
  call acc_memcpy_to_device(block, a, c_sizeof(a))
  call acc_create(b)
  call acc_memcpy_device(acc_deviceptr(b), block, c_sizeof(b))
  if (.not. c_associated(acc_hostptr(acc_deviceptr(b)), c_loc(b))) stop 3
  if (.not. c_associated(omp_get_mapped_ptr(c_loc(b), 0), acc_deviceptr(b))) stop 4

  !$acc serial present(b) copyout(on_device)
  on_device = acc_on_device(acc_device_radeon)
  b(2) = b(2) + b(100)
  !$acc end serial

  call acc_set_device_num(1, acc_device_radeon)
  a = 0
  call acc_create(a)
  call acc_memcpy_d2d(a, b, 400, 1, 0)
  call acc_copyout_finalize_async(a, 1)
  call acc_wait_device(1, 1)
  if (.not. on_device .or. a(2) /= 102 .or. a(100) /= 100 .or. acc_is_present(a)) stop 5

  block = omp_target_memset(block, 0, 8_c_size_t, 0)
  if (omp_target_memcpy_async(c_loc(a), block, 12_c_size_t, 0_c_size_t, 0_c_size_t, 2, 0, 0) /= 0) stop 6
  if (any(a(1:3) /= [0, 0, 3])) stop 7
  if (omp_get_device_from_uid(omp_get_uid_from_device(1)) /= 1) stop 8
  if (omp_get_device_from_uid("none") /= omp_invalid_device) stop 9
  if (acc_get_property(0, acc_device_host, acc_property_shared_memory_support) == 0) stop 10

  call acc_copyin(a(1:10))
  if (command_argument_count() > 0) call acc_copyin(a(5:20))
end program
