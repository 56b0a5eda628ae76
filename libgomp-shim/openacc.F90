! openacc.F90 - The OpenACC 3.3 runtime API.  With this module's directory on -I it takes the place of GCC's; programs
! that call what it adds link with -lgomp-shim.  It has no object code.

module openacc_of_gcc
  implicit none
  include "openacc_lib.h"
end module

module openacc
  ! By name, as later versions of GCC have some of the additions.
  use openacc_of_gcc, only: acc_device_kind, acc_device_current, acc_device_none, acc_device_default, &
    acc_device_host, acc_device_not_host, acc_device_nvidia, acc_device_radeon, acc_device_property_kind, &
    acc_device_property, acc_property_memory, acc_property_free_memory, acc_property_name, acc_property_vendor, &
    acc_property_driver, acc_handle_kind, acc_async_noval, acc_async_sync, openacc_version, acc_get_num_devices, &
    acc_set_device_type, acc_get_device_type, acc_set_device_num, acc_get_device_num, acc_get_property, &
    acc_get_property_string, acc_async_test, acc_async_test_all, acc_wait, acc_async_wait, acc_wait_async, &
    acc_wait_all, acc_async_wait_all, acc_wait_all_async, acc_init, acc_shutdown, acc_on_device, acc_copyin, &
    acc_present_or_copyin, acc_pcopyin, acc_create, acc_present_or_create, acc_pcreate, acc_copyout, &
    acc_copyout_finalize, acc_delete, acc_delete_finalize, acc_update_device, acc_update_self, acc_is_present, &
    acc_copyin_async, acc_create_async, acc_copyout_async, acc_delete_async, acc_update_device_async, &
    acc_update_self_async
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_size_t
  implicit none
  private :: c_int, c_ptr, c_size_t

  integer(acc_handle_kind), parameter :: acc_async_default = -3
  integer(acc_device_property_kind), parameter :: acc_property_shared_memory_support = 3

  ! Devices and queues.
  interface
    subroutine acc_init_device(dev_num, dev_type) bind(c)
      import
      integer(c_int), value :: dev_num, dev_type
    end subroutine
    subroutine acc_shutdown_device(dev_num, dev_type) bind(c)
      import
      integer(c_int), value :: dev_num, dev_type
    end subroutine
    function acc_get_default_async() bind(c)
      import
      integer(c_int) :: acc_get_default_async
    end function
    subroutine acc_set_default_async(async_arg) bind(c)
      import
      integer(c_int), value :: async_arg
    end subroutine
    function acc_async_test_device(wait_arg, dev_num) bind(c)
      import
      integer(c_int), value :: wait_arg, dev_num
      logical(4) :: acc_async_test_device
    end function
    function acc_async_test_all_device(dev_num) bind(c)
      import
      integer(c_int), value :: dev_num
      logical(4) :: acc_async_test_all_device
    end function
    subroutine acc_wait_device(wait_arg, dev_num) bind(c)
      import
      integer(c_int), value :: wait_arg, dev_num
    end subroutine
    subroutine acc_wait_device_async(wait_arg, async_arg, dev_num) bind(c)
      import
      integer(c_int), value :: wait_arg, async_arg, dev_num
    end subroutine
    subroutine acc_wait_all_device(dev_num) bind(c)
      import
      integer(c_int), value :: dev_num
    end subroutine
    subroutine acc_wait_all_device_async(async_arg, dev_num) bind(c)
      import
      integer(c_int), value :: async_arg, dev_num
    end subroutine
    function acc_wait_any(count, wait_arg) bind(c, name="acc_wait_any_fortran")
      import
      integer(c_int), value :: count
      integer(c_int), dimension(*), intent(in) :: wait_arg
      integer(c_int) :: acc_wait_any
    end function
    function acc_wait_any_device(count, wait_arg, dev_num) bind(c, name="acc_wait_any_device_fortran")
      import
      integer(c_int), value :: count, dev_num
      integer(c_int), dimension(*), intent(in) :: wait_arg
      integer(c_int) :: acc_wait_any_device
    end function
  end interface

  ! Device memory.
  interface
    function acc_malloc(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
      type(c_ptr) :: acc_malloc
    end function
    subroutine acc_free(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
    end subroutine
    subroutine acc_map_data(data_arg, data_dev, bytes) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      type(c_ptr), value :: data_dev
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_unmap_data(data_arg) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
    end subroutine
    function acc_deviceptr(data_arg) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      type(c_ptr) :: acc_deviceptr
    end function
    function acc_hostptr(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
      type(c_ptr) :: acc_hostptr
    end function
    subroutine acc_memcpy_to_device(data_dev_dest, data_host_src, bytes) bind(c)
      import
      type(c_ptr), value :: data_dev_dest
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_src
      type(*), dimension(*) :: data_host_src
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_to_device_async(data_dev_dest, data_host_src, bytes, async_arg) bind(c)
      import
      type(c_ptr), value :: data_dev_dest
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_src
      type(*), dimension(*) :: data_host_src
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async_arg
    end subroutine
    subroutine acc_memcpy_from_device(data_host_dest, data_dev_src, bytes) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_dest
      type(*), dimension(*) :: data_host_dest
      type(c_ptr), value :: data_dev_src
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_from_device_async(data_host_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_dest
      type(*), dimension(*) :: data_host_dest
      type(c_ptr), value :: data_dev_src
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async_arg
    end subroutine
    subroutine acc_memcpy_device(data_dev_dest, data_dev_src, bytes) bind(c)
      import
      type(c_ptr), value :: data_dev_dest, data_dev_src
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_device_async(data_dev_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      type(c_ptr), value :: data_dev_dest, data_dev_src
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  ! Mapped data.
  interface acc_memcpy_d2d
    subroutine acc_memcpy_d2d_size(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src) bind(c, &
        name="acc_memcpy_d2d")
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg_dest, data_arg_src
      type(*), dimension(*) :: data_arg_dest, data_arg_src
      integer(c_size_t), value :: bytes
      integer(c_int), value :: dev_num_dest, dev_num_src
    end subroutine
    subroutine acc_memcpy_d2d_int(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg_dest, data_arg_src
      type(*), dimension(*) :: data_arg_dest, data_arg_src
      integer(c_int), value :: bytes, dev_num_dest, dev_num_src
    end subroutine
  end interface

  interface acc_memcpy_d2d_async
    subroutine acc_memcpy_d2d_async_size(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src, &
        async_arg_src) bind(c, name="acc_memcpy_d2d_async")
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg_dest, data_arg_src
      type(*), dimension(*) :: data_arg_dest, data_arg_src
      integer(c_size_t), value :: bytes
      integer(c_int), value :: dev_num_dest, dev_num_src, async_arg_src
    end subroutine
    subroutine acc_memcpy_d2d_async_int(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src, &
        async_arg_src) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg_dest, data_arg_src
      type(*), dimension(*) :: data_arg_dest, data_arg_src
      integer(c_int), value :: bytes, dev_num_dest, dev_num_src, async_arg_src
    end subroutine
  end interface

  interface acc_copyout_finalize_async
    subroutine acc_copyout_finalize_async_size(data_arg, bytes, async_arg) bind(c, &
        name="acc_copyout_finalize_async")
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async_arg
    end subroutine
    subroutine acc_copyout_finalize_async_int(data_arg, bytes, async_arg) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      integer(c_int), value :: bytes, async_arg
    end subroutine
    subroutine acc_copyout_finalize_async_array(data_arg, async_arg) bind(c)
      import
      type(*), dimension(..), contiguous :: data_arg
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_delete_finalize_async
    subroutine acc_delete_finalize_async_size(data_arg, bytes, async_arg) bind(c, &
        name="acc_delete_finalize_async")
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async_arg
    end subroutine
    subroutine acc_delete_finalize_async_int(data_arg, bytes, async_arg) bind(c)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
      type(*), dimension(*) :: data_arg
      integer(c_int), value :: bytes, async_arg
    end subroutine
    subroutine acc_delete_finalize_async_array(data_arg, async_arg) bind(c)
      import
      type(*), dimension(..), contiguous :: data_arg
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  ! Attaching needs the address of the pointer itself.  An array's descriptor, which starts with it, reaches any dummy
  ! argument of assumed shape, but a scalar pointer only one of the same type and attribute.
#define SPECIFIC(name, tag, dummy) \
  interface name; subroutine name/**/tag(ptr_addr); dummy; end subroutine; end interface; \
  interface name/**/_async; subroutine name/**/_async/**/tag(ptr_addr, async_arg); dummy; \
  integer, intent(in) :: async_arg; end subroutine; end interface
#define EACH(tag, dummy) \
  SPECIFIC(acc_attach,tag, dummy); SPECIFIC(acc_detach,tag, dummy); SPECIFIC(acc_detach_finalize,tag, dummy)
#define SCALAR(tag, type) \
  EACH(tag/**/p, type :: ptr_addr; pointer :: ptr_addr); EACH(tag/**/a, type :: ptr_addr; allocatable :: ptr_addr)
#define ARRAY(tag, shape) EACH(tag, type(*) :: ptr_addr shape)
#include "fortran-pointers.def"
end module
