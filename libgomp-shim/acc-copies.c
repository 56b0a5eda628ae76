/* acc-copies.c - OpenACC's copies between device addresses.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/plugin.h"
#include "libgomp-shim/routine.h"

#include <string.h>

/* libgomp can queue no such copy, but our plugin can take a copy to the host for one.  The checker runs everything
   to its end anyway.  */
static bool
try_to_queue (void *to, int to_device, void *from, size_t bytes, int async)
{
  if (async == acc_async_sync || plugin_device (to_device) < 0 || !plugin ()->redirect_download || checking ())
    return false;
  plugin ()->redirect_download (plugin_device (to_device));
  libgomp ()->acc_memcpy_from_device_async (to, from, bytes, async);
  return true;
}

/* From this thread's device.  */
static void
copy (const char *routine, void *to, int to_device, void *from, size_t bytes, int async)
{
  const int from_device = libgomp_current_acc_device ();
  if (!bytes || (to == from && to_device == from_device))
    return;
  if (!to || !from)
    shim_fatal ("%s was given a null pointer", routine);
  if (try_to_queue (to, to_device, from, bytes, async))
    return;
  acc_wait (async);
  if (to_device < 0)
    memmove (to, from, bytes);
  else if (omp_target_memcpy (to, from, bytes, 0, 0, to_device, from_device) != 0)
    shim_fatal ("%s failed to copy %zu bytes from %p to %p", routine, bytes, from, to);
}

void
acc_memcpy_device (void *to, void *from, size_t bytes)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  acc_start ();
  copy (__func__, to, libgomp_current_acc_device (), from, bytes, acc_async_sync);
}

void
acc_memcpy_device_async (void *to, void *from, size_t bytes, int async)
{
  ROUTINE (CONSTRUCT_PLAIN, DEVICE_ACC_CURRENT, acc_queue (async), NULL, 0, GOMP_MAP_ALLOC);
  acc_start ();
  copy (__func__, to, libgomp_current_acc_device (), from, bytes, acc_queue (async));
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

/* The queue is one of the source's.  */
static void
copy_between_devices (const char *routine, void *to, void *from, size_t bytes, int to_number, int from_number,
                      int async)
{
  const int to_device = acc_checked_device (routine, to_number);
  ON_DEVICE_OF_TYPE (routine, from_number, acc_device_current);
  if (bytes && (to != from || to_number != from_number))
    copy (routine, require_mapped (routine, to, bytes, to_number, to_device), to_device,
          require_mapped (routine, from, bytes, from_number, libgomp_current_acc_device ()), bytes, async);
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
  ROUTINE (CONSTRUCT_PLAIN, DEVICE_ACC_CURRENT, acc_queue (async), NULL, 0, GOMP_MAP_ALLOC);
  copy_between_devices (__func__, to, from, bytes, to_number, from_number, acc_queue (async));
}
