/* fortran.c - The routines of the Fortran modules that are not simply C's.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/routine.h"

#include <ISO_Fortran_binding.h>
#include <stdlib.h>
#include <string.h>

/* Only the Fortran modules declare these.  */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static size_t
size_of_array (const CFI_cdesc_t *array)
{
  size_t size = array->elem_len;
  for (int i = 0; i < array->rank; i++)
    size *= array->dim[i].extent;
  return size;
}

#define UNMAP_FORMS(name, kind)                                                                                        \
  EXPORT void name##_array (const CFI_cdesc_t *array, int async)                                                       \
  {                                                                                                                    \
    ROUTINE (CONSTRUCT_UNMAPS, DEVICE_ACC_CURRENT, acc_queue (async), array->base_addr, size_of_array (array), kind);  \
    name (routine.address, routine.size, async);                                                                       \
  }                                                                                                                    \
  EXPORT void name##_int (void *data, int bytes, int async) { name (data, bytes, async); }

UNMAP_FORMS (acc_copyout_finalize_async, GOMP_MAP_FROM)
UNMAP_FORMS (acc_delete_finalize_async, GOMP_MAP_DELETE)

EXPORT void
acc_memcpy_d2d_int (void *to, void *from, int bytes, int to_number, int from_number)
{
  acc_memcpy_d2d (to, from, bytes, to_number, from_number);
}

EXPORT void
acc_memcpy_d2d_async_int (void *to, void *from, int bytes, int to_number, int from_number, int async)
{
  acc_memcpy_d2d_async (to, from, bytes, to_number, from_number, async);
}

static int
fortran_index (int index)
{
  return index < 0 ? index : index + 1;
}

EXPORT int
acc_wait_any_fortran (int count, int queues[])
{
  return fortran_index (acc_wait_any (count, queues));
}

EXPORT int
acc_wait_any_device_fortran (int count, int queues[], int number)
{
  return fortran_index (acc_wait_any_device (count, queues, number));
}

EXPORT void
omp_get_uid_from_device_ (const char **uid, size_t *length, const int *device)
{
  *uid = omp_get_uid_from_device (*device);
  *length = *uid ? strlen (*uid) : 0;
}

EXPORT int
omp_get_device_from_uid_ (const char *uid, size_t length)
{
  while (length && uid[length - 1] == ' ')
    length--;
  char *text = strndup (uid, length);
  const int device = omp_get_device_from_uid (text);
  free (text);
  return device;
}
