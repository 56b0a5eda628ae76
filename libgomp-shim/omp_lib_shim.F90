! omp_lib_shim.F90 - omp_lib, with the device routines that libgomp-shim adds to GCC 12.  Link with -lgomp-shim.

module omp_lib_shim
  use omp_lib
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_size_t
  implicit none
  private :: c_int, c_ptr, c_size_t

#if __GNUC__ < 13
  integer, parameter :: omp_invalid_device = -4

  interface
    function omp_target_memcpy_async(dst, src, length, dst_offset, src_offset, dst_device_num, src_device_num, &
        depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: length, dst_offset, src_offset
      integer(c_int), value :: dst_device_num, src_device_num, depobj_count
      integer(omp_depend_kind), dimension(*), optional :: depobj_list
      integer(c_int) :: omp_target_memcpy_async
    end function
    function omp_target_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets, src_offsets, &
        dst_dimensions, src_dimensions, dst_device_num, src_device_num, depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: element_size
      integer(c_int), value :: num_dims, dst_device_num, src_device_num, depobj_count
      integer(c_size_t), dimension(*), intent(in) :: volume, dst_offsets, src_offsets, dst_dimensions, src_dimensions
      integer(omp_depend_kind), dimension(*), optional :: depobj_list
      integer(c_int) :: omp_target_memcpy_rect_async
    end function
    function omp_get_mapped_ptr(ptr, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: device_num
      type(c_ptr) :: omp_get_mapped_ptr
    end function
    function omp_target_is_accessible(ptr, size, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_is_accessible
    end function
  end interface
#endif

#if __GNUC__ < 15
  interface
    function omp_get_uid_from_device(device_num)
      import
      integer, intent(in) :: device_num
      character(:), pointer :: omp_get_uid_from_device
    end function
    function omp_get_device_from_uid(uid)
      import
      character(*), intent(in) :: uid
      integer :: omp_get_device_from_uid
    end function
  end interface
#endif

#if __GNUC__ < 16
  interface
    function omp_target_memset(ptr, val, count, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: val, device_num
      integer(c_size_t), value :: count
      type(c_ptr) :: omp_target_memset
    end function
    function omp_target_memset_async(ptr, val, count, device_num, depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: val, device_num, depobj_count
      integer(c_size_t), value :: count
      integer(omp_depend_kind), dimension(*), optional :: depobj_list
      type(c_ptr) :: omp_target_memset_async
    end function
  end interface
#endif
end module
