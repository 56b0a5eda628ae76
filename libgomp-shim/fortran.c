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

/* gfortran's own array descriptor.  An array pointer arrives as the very descriptor that is to be attached, but a
   scalar pointer only as a copy.  */
struct descriptor
{
  void *data;
  size_t offset, element_size;
  int version;
  signed char rank;
};

static void **
pointer_in (struct descriptor *descriptor, const char *routine)
{
  if (descriptor->rank == 0)
    shim_fatal ("Fortran's %s takes only array pointers and allocatable arrays; use a clause for a scalar", routine);
  return &descriptor->data;
}

#define SPECIFIC(name, tag)                                                                                            \
  EXPORT __attribute__ ((alias (#name "_descriptor"))) void name##tag##_ (struct descriptor *);                        \
  EXPORT __attribute__ ((alias (#name "_async_descriptor"))) void name##_async##tag##_ (struct descriptor *,           \
                                                                                        const int *);
#define BOTH(name, tag) SPECIFIC (name, tag##p) SPECIFIC (name, tag##a)

#define POINTER_FORMS(name)                                                                                            \
  static void name##_descriptor (struct descriptor *descriptor) { name (pointer_in (descriptor, #name)); }             \
  static void name##_async_descriptor (struct descriptor *descriptor, const int *async)                                \
  {                                                                                                                    \
    name##_async (pointer_in (descriptor, #name), *async);                                                             \
  }

POINTER_FORMS (acc_attach)
POINTER_FORMS (acc_detach)
POINTER_FORMS (acc_detach_finalize)

#define ARRAY_TYPE(tag, type) BOTH (acc_attach, tag) BOTH (acc_detach, tag) BOTH (acc_detach_finalize, tag)
#include "libgomp-shim/fortran-types.def"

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
