/* omp-memory.c - OpenMP's device memory routines: libgomp's own, forwarded, and those that it may lack.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/plugin.h"
#include "libgomp-shim/routine.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum
{
  STAGING_SIZE = 4 << 20,
  FILL_SEED_SIZE = 64 << 10
};

static int
host_device (void)
{
  return libgomp ()->omp_get_num_devices ();
}

/* libgomp 12 does not know omp_initial_device.  */
static int
plain_number (int device)
{
  return device == OMP_INITIAL_DEVICE ? host_device () : device;
}

static bool
is_gpu (int device)
{
  return device >= 0 && device < host_device ();
}

static bool
needs_staging (int to_device, int from_device)
{
  return to_device != from_device && is_gpu (to_device) && is_gpu (from_device);
}

EXPORT void *
omp_target_alloc (size_t size, int device)
{
  PLAIN_ROUTINE (device);
  return libgomp ()->omp_target_alloc (size, device);
}

EXPORT void
omp_target_free (void *data, int device)
{
  PLAIN_ROUTINE (device);
  acc_forget_block (data);
  libgomp ()->omp_target_free (data, device);
}

EXPORT int
omp_target_associate_ptr (const void *data, const void *device_data, size_t size, size_t offset, int device)
{
  ROUTINE (CONSTRUCT_MAPS, device, acc_async_sync, data, size, GOMP_MAP_ALLOC);
  const int status = libgomp ()->omp_target_associate_ptr (data, device_data, size, offset, device);
  if (status != 0)
    routine.size = 0;
  return status;
}

EXPORT int
omp_target_disassociate_ptr (const void *data, int device)
{
  ROUTINE (CONSTRUCT_UNMAPS, device, acc_async_sync, data, 1, GOMP_MAP_DELETE);
  return libgomp ()->omp_target_disassociate_ptr (data, device);
}

EXPORT int
omp_target_memcpy (void *to, const void *from, size_t length, size_t to_offset, size_t from_offset, int to_device,
                   int from_device)
{
  PLAIN_ROUTINE (to_device);
  __typeof__ (omp_target_memcpy) *copy = libgomp ()->omp_target_memcpy;
  if (!needs_staging (to_device, from_device))
    return copy (to, from, length, to_offset, from_offset, plain_number (to_device), plain_number (from_device));
  void *buffer = malloc (length < STAGING_SIZE ? length + 1 : STAGING_SIZE);
  int status = buffer ? 0 : ENOMEM;
  for (size_t done = 0; status == 0 && done < length; done += STAGING_SIZE)
    {
      const size_t part = length - done < STAGING_SIZE ? length - done : STAGING_SIZE;
      status = copy (buffer, from, part, 0, from_offset + done, host_device (), from_device);
      if (status == 0)
        status = copy (to, buffer, part, to_offset + done, 0, to_device, host_device ());
    }
  free (buffer);
  return status;
}

EXPORT int
omp_target_memcpy_rect (void *to, const void *from, size_t element_size, int rank, const size_t *volume,
                        const size_t *to_offsets, const size_t *from_offsets, const size_t *to_shape,
                        const size_t *from_shape, int to_device, int from_device)
{
  PLAIN_ROUTINE (to_device);
  __typeof__ (omp_target_memcpy_rect) *copy = libgomp ()->omp_target_memcpy_rect;
  if (!to || !from || rank < 1 || !needs_staging (to_device, from_device))
    return copy (to, from, element_size, rank, volume, to_offsets, from_offsets, to_shape, from_shape,
                 plain_number (to_device), plain_number (from_device));
  size_t slice_size = element_size;
  for (int i = 1; i < rank; i++)
    if (__builtin_mul_overflow (slice_size, volume[i], &slice_size))
      return EINVAL;
  /* Take a few slices of the outermost dimension at a time.  */
  const size_t slices = MIN (volume[0], MAX (STAGING_SIZE / MAX (slice_size, 1), 1));
  size_t *origin = shim_allocate (4 * sizeof *origin * rank);
  size_t *part = memcpy (origin + rank, volume, sizeof *part * rank);
  size_t *to_start = memcpy (part + rank, to_offsets, sizeof *part * rank);
  size_t *from_start = memcpy (to_start + rank, from_offsets, sizeof *part * rank);
  void *buffer = malloc (MAX (slices * slice_size, 1));
  int status = buffer ? 0 : ENOMEM;
  for (size_t done = 0; status == 0 && done < volume[0]; done += slices, to_start[0] += slices, from_start[0] += slices)
    {
      part[0] = MIN (slices, volume[0] - done);
      status = copy (buffer, from, element_size, rank, part, origin, from_start, part, from_shape, host_device (),
                     from_device);
      if (status == 0)
        status
            = copy (to, buffer, element_size, rank, part, to_start, origin, to_shape, part, to_device, host_device ());
    }
  free (origin);
  free (buffer);
  return status;
}

/* Send a little, and double it on the device.  */
EXPORT void *
omp_target_memset (void *data, int value, size_t count, int device)
{
  PLAIN_ROUTINE (device);
  /* The checker learns only of copies.  */
  if (libgomp ()->omp_target_memset && !checking ())
    return libgomp ()->omp_target_memset (data, value, count, device);
  if (plain_number (device) == host_device ())
    return memset (data, value, count);
  size_t done = count < FILL_SEED_SIZE ? count : FILL_SEED_SIZE;
  void *seed = memset (shim_allocate (done), value, done);
  int status = done ? libgomp ()->omp_target_memcpy (data, seed, done, 0, 0, device, host_device ()) : 0;
  free (seed);
  for (; status == 0 && done < count; done *= 2)
    status = libgomp ()->omp_target_memcpy (data, data, count - done < done ? count - done : done, done, 0, device,
                                            device);
  if (status != 0)
    shim_fatal ("omp_target_memset failed to set %zu bytes at %p on device %d", count, data, device);
  return data;
}

EXPORT void *
omp_get_mapped_ptr (const void *data, int device)
{
  if (libgomp ()->omp_get_mapped_ptr)
    return libgomp ()->omp_get_mapped_ptr (data, device);
  void *address = (void *)data;
  if (plain_number (device) == host_device ())
    return address;
  if (!data || !is_gpu (device) || !libgomp ()->omp_target_is_present (data, device))
    return NULL;
  /* What "target data use_device_ptr" does.  */
  libgomp ()->GOMP_target_data_ext (device, 1, &address, &(size_t){ 0 }, &(unsigned short){ GOMP_MAP_USE_DEVICE_PTR });
  libgomp ()->GOMP_target_end_data ();
  return address;
}

/* Before GCC 16, libgomp does not ask the plugin.  */
EXPORT int
omp_target_is_accessible (const void *data, size_t size, int device)
{
  if (!data)
    return false;
  if (plugin_device (device) >= 0 && plugin ()->is_accessible)
    return plugin ()->is_accessible (plugin_device (device), data, size) > 0;
  if (libgomp ()->omp_target_is_accessible)
    return libgomp ()->omp_target_is_accessible (data, size, device);
  return plain_number (device) == host_device ();
}

static const char **uids;

/* The plugin knows UIDs, though an old libgomp does not ask.  Other devices get names from their numbers.  */
static void
collect_uids (void)
{
  const int count = host_device ();
  uids = (const char **)shim_allocate ((count + 1) * sizeof *uids);
  uids[count] = "OMP_INITIAL_DEVICE";
  for (int device = 0; device < count; device++)
    {
      const char *uid
          = plugin_device (device) >= 0 && plugin ()->get_uid ? plugin ()->get_uid (plugin_device (device)) : NULL;
      uids[device] = uid ? uid : shim_format ("OMP_DEV_%d", device);
    }
}

EXPORT const char *
omp_get_uid_from_device (int device)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (libgomp ()->omp_get_uid_from_device)
    return libgomp ()->omp_get_uid_from_device (device);
  pthread_once (&once, collect_uids);
  device = plain_number (device);
  return device >= 0 && device <= host_device () ? uids[device] : NULL;
}

EXPORT int
omp_get_device_from_uid (const char *uid)
{
  if (libgomp ()->omp_get_device_from_uid)
    return libgomp ()->omp_get_device_from_uid (uid);
  for (int device = 0; uid && device <= host_device (); device++)
    if (strcmp (uid, omp_get_uid_from_device (device)) == 0)
      return device;
  return omp_invalid_device;
}
