/* omp-shim.h - The OpenMP device routines that libgomp-shim adds to older versions of GCC.  Link with -lgomp-shim.  */
#ifndef GOMP_GCN_OMP_SHIM_H
#define GOMP_GCN_OMP_SHIM_H

#include <omp.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

#if __GNUC__ < 13
  enum
  {
    omp_invalid_device = -4
  };

  int omp_target_memcpy_async (void *dst, const void *src, size_t length, size_t dst_offset, size_t src_offset,
                               int dst_device_num, int src_device_num, int depobj_count, omp_depend_t *depobj_list);
  int omp_target_memcpy_rect_async (void *dst, const void *src, size_t element_size, int num_dims, const size_t *volume,
                                    const size_t *dst_offsets, const size_t *src_offsets, const size_t *dst_dimensions,
                                    const size_t *src_dimensions, int dst_device_num, int src_device_num,
                                    int depobj_count, omp_depend_t *depobj_list);
  void *omp_get_mapped_ptr (const void *ptr, int device_num);
  int omp_target_is_accessible (const void *ptr, size_t size, int device_num);
#endif

#if __GNUC__ < 15
  const char *omp_get_uid_from_device (int device_num);
  /* omp_invalid_device if there is no such device.  */
  int omp_get_device_from_uid (const char *uid);
#endif

#if __GNUC__ < 16
  void *omp_target_memset (void *ptr, int val, size_t count, int device_num);
  void *omp_target_memset_async (void *ptr, int val, size_t count, int device_num, int depobj_count,
                                 omp_depend_t *depobj_list);
#endif

#ifdef __cplusplus
}
#endif

#endif
