/* acc-data.c - OpenACC's data routines: libgomp's own, forwarded, and the copies between device addresses.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/routine.h"

#include <string.h>

#define ACC_ROUTINE(effect, async, address, size, kind) ROUTINE (effect, DEVICE_ACC_CURRENT, async, address, size, kind)

#define FORWARD_MAPPING(name, real, kind)                                                                              \
  void *name (void *data, size_t bytes)                                                                                \
  {                                                                                                                    \
    ACC_ROUTINE (CONSTRUCT_MAPS, acc_async_sync, data, bytes, kind);                                                   \
    return libgomp ()->real (data, bytes);                                                                             \
  }

FORWARD_MAPPING (acc_copyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_pcopyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_present_or_copyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_create, acc_create, GOMP_MAP_ALLOC)
FORWARD_MAPPING (acc_pcreate, acc_create, GOMP_MAP_ALLOC)
FORWARD_MAPPING (acc_present_or_create, acc_create, GOMP_MAP_ALLOC)

#define UNPACK(...) __VA_ARGS__

#define FORWARD_ASYNC(name, parameters, arguments, ...)                                                                \
  void name##_async (UNPACK parameters, int async)                                                                     \
  {                                                                                                                    \
    async = acc_queue (async);                                                                                         \
    ACC_ROUTINE (__VA_ARGS__);                                                                                         \
    libgomp ()->name##_async (UNPACK arguments, async);                                                                \
  }

#define FORWARD_BOTH(name, parameters, arguments, ...)                                                                 \
  FORWARD_ASYNC (name, parameters, arguments, __VA_ARGS__)                                                             \
  void name (UNPACK parameters)                                                                                        \
  {                                                                                                                    \
    const int async = acc_async_sync;                                                                                  \
    ACC_ROUTINE (__VA_ARGS__);                                                                                         \
    libgomp ()->name##_async (UNPACK arguments, async);                                                                \
  }

#define RANGE(forward, name, effect, kind)                                                                             \
  forward (name, (void *data, size_t bytes), (data, bytes), effect, async, data, bytes, kind)
#define POINTER(name)                                                                                                  \
  FORWARD_BOTH (name, (void **pointer), (pointer), CONSTRUCT_UPDATES, async, pointer, sizeof *pointer,                 \
                GOMP_MAP_FORCE_PRESENT)
#define COPY(name)                                                                                                     \
  FORWARD_BOTH (name, (void *to, void *from, size_t bytes), (to, from, bytes), CONSTRUCT_PLAIN, async, NULL, 0,        \
                GOMP_MAP_ALLOC)

RANGE (FORWARD_ASYNC, acc_copyin, CONSTRUCT_MAPS, GOMP_MAP_TO)
RANGE (FORWARD_ASYNC, acc_create, CONSTRUCT_MAPS, GOMP_MAP_ALLOC)
RANGE (FORWARD_BOTH, acc_copyout, CONSTRUCT_UNMAPS, GOMP_MAP_FROM)
RANGE (FORWARD_BOTH, acc_copyout_finalize, CONSTRUCT_UNMAPS, GOMP_MAP_FROM)
RANGE (FORWARD_BOTH, acc_delete, CONSTRUCT_UNMAPS, GOMP_MAP_RELEASE)
RANGE (FORWARD_BOTH, acc_delete_finalize, CONSTRUCT_UNMAPS, GOMP_MAP_DELETE)
RANGE (FORWARD_BOTH, acc_update_device, CONSTRUCT_UPDATES, GOMP_MAP_FORCE_TO)
RANGE (FORWARD_BOTH, acc_update_self, CONSTRUCT_UPDATES, GOMP_MAP_FORCE_FROM)
POINTER (acc_attach)
POINTER (acc_detach)
POINTER (acc_detach_finalize)
COPY (acc_memcpy_to_device)
COPY (acc_memcpy_from_device)

void *
acc_malloc (size_t bytes)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  return libgomp ()->acc_malloc (bytes);
}

void
acc_free (void *data)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  libgomp ()->acc_free (data);
}

void
acc_map_data (void *data, void *device_data, size_t bytes)
{
  ACC_ROUTINE (CONSTRUCT_MAPS, acc_async_sync, data, bytes, GOMP_MAP_FORCE_ALLOC);
  libgomp ()->acc_map_data (data, device_data, bytes);
}

void
acc_unmap_data (void *data)
{
  ACC_ROUTINE (CONSTRUCT_UNMAPS, acc_async_sync, data, 1, GOMP_MAP_FORCE_PRESENT);
  libgomp ()->acc_unmap_data (data);
}

static void
copy (const char *routine, void *to, int to_device, const void *from, int from_device, size_t bytes)
{
  if (!bytes || (to == from && to_device == from_device))
    return;
  if (!to || !from)
    shim_fatal ("%s was given a null pointer", routine);
  if (to_device < 0)
    memmove (to, from, bytes);
  else if (omp_target_memcpy (to, from, bytes, 0, 0, to_device, from_device) != 0)
    shim_fatal ("%s failed to copy %zu bytes from %p to %p", routine, bytes, from, to);
}

/* libgomp cannot queue a copy between device addresses.  OpenACC lets the async forms finish before they return, so
   they wait for the queue and then copy.  */
static void
copy_within_device (const char *routine, void *to, const void *from, size_t bytes, int async)
{
  acc_start ();
  acc_wait (async);
  const int device = libgomp_current_acc_device ();
  copy (routine, to, device, from, device, bytes);
}

void
acc_memcpy_device (void *to, void *from, size_t bytes)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  copy_within_device (__func__, to, from, bytes, acc_async_sync);
}

void
acc_memcpy_device_async (void *to, void *from, size_t bytes, int async)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  copy_within_device (__func__, to, from, bytes, async);
}

static void *
require_mapped (const char *routine, char *data, size_t bytes, int number, int device)
{
  if (device < 0)
    return data;
  char *first = omp_get_mapped_ptr (data, device), *last = omp_get_mapped_ptr (data + bytes - 1, device);
  if (!first || last != first + bytes - 1)
    shim_fatal ("%s: the %zu bytes at %p are not present on device %d; map them there first", routine, bytes,
                (void *)data, number);
  return first;
}

static void
copy_between_devices (const char *routine, void *to, void *from, size_t bytes, int to_number, int from_number,
                      int async)
{
  const int to_device = acc_checked_device (routine, to_number),
            from_device = acc_checked_device (routine, from_number);
  if (async != acc_async_sync)
    acc_wait_device (async, from_number);
  if (bytes)
    copy (routine, require_mapped (routine, to, bytes, to_number, to_device), to_device,
          require_mapped (routine, from, bytes, from_number, from_device), from_device, bytes);
}

void
acc_memcpy_d2d (void *to, void *from, size_t bytes, int to_number, int from_number)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  copy_between_devices (__func__, to, from, bytes, to_number, from_number, acc_async_sync);
}

void
acc_memcpy_d2d_async (void *to, void *from, size_t bytes, int to_number, int from_number, int async)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  copy_between_devices (__func__, to, from, bytes, to_number, from_number, async);
}
