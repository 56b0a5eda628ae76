#include "plugin/entry.h"
#include "plugin/observe.h"
#include "plugin/rectangle.h"
#include "plugin/relay.h"
#include "plugin/report.h"

/* Operations; enough to keep a device busy.  */
#define LEAD_WHEN_TIGHT 64

static void
announce (struct gcn_event *event, uint64_t start)
{
  gcn_event_begin (event);
  event->start_ns = start;
  gcn_event_end (event, NULL);
  gcn_profile_after (event);
}

/* Queued regions must not take the memory that earlier ones need for their stacks, or that the program needs.  */
static void *
allocate (struct gcn_device *device, size_t size, struct gcn_error *err)
{
  if (gcn_memory_is_tight (&device->memory, size))
    gcn_streams_catch_up (&device->streams, LEAD_WHEN_TIGHT);
  void *address = gcn_memory_alloc (device, size, "data", err);
  if (!address && size <= device->memory.size && gcn_streams_catch_up (&device->streams, 0))
    address = gcn_memory_alloc (device, size, "data", err);
  return address;
}

void *
GOMP_OFFLOAD_alloc (int number, size_t size)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return NULL;
  struct gcn_error err;
  const uint64_t start = gcn_observed () ? gcn_now () : 0;
  void *address = allocate (device, size, &err);
  if (!address)
    {
      gcn_report (&err);
      return NULL;
    }
  gcn_region_allocated (device, address, size);
  announce (&(struct gcn_event){ .kind = GCN_EVENT_ALLOC, .device = number, .address = address, .bytes = size }, start);
  return address;
}

/* A forked child may run the destructors of its parent's objects, and has nothing to free.  */
bool
GOMP_OFFLOAD_free (int number, void *address)
{
  if (!address || gcn_forked ())
    return true;
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return false;
  struct gcn_event event = { .kind = GCN_EVENT_FREE, .device = number, .address = address };
  const uint64_t start = gcn_observed () ? gcn_now () : 0;
  gcn_region_freed (address);
  if (!gcn_memory_free (&device->memory, address, &event.bytes))
    {
      gcn_say ("cannot free %p: it is not the start of a block of device %d, or is freed already", address, number);
      return false;
    }
  announce (&event, start);
  return true;
}

void
gcn_plugin_trim (int number)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (device)
    gcn_memory_trim (&device->memory);
}

static bool
copy_blocking (int number, struct gcn_copy *copy, const void *frame)
{
  copy->device = gcn_entry_device (number);
  if (!copy->device)
    return false;
  struct gcn_error err;
  struct gcn_event event = gcn_event_for_copy (copy, NULL);
  gcn_profile_before (&event);
  gcn_event_begin (&event);
  const bool copied = gcn_region_copy (copy, frame, &err);
  event.arguments = gcn_region_held (copy);
  gcn_event_end (&event, NULL);
  gcn_profile_after (&event);
  return copied || gcn_report (&err);
}

static bool
copy_queued (int number, struct gcn_copy *copy, struct gcn_stream *stream)
{
  copy->device = gcn_entry_device (number);
  if (!copy->device)
    return false;
  struct gcn_error err;
  if (!gcn_copy_check (copy, &err))
    return gcn_report (&err);
  const struct gcn_event event = gcn_event_for_copy (copy, stream);
  gcn_profile_before (&event);
  gcn_stream_copy (stream, copy);
  gcn_profile_after (&event);
  return true;
}

#define COPY(direction) (&(struct gcn_copy){ NULL, direction, destination, source, .size = size })

bool
GOMP_OFFLOAD_host2dev (int number, void *destination, const void *source, size_t size)
{
  return copy_blocking (number, COPY (GCN_TO_DEVICE), __builtin_frame_address (0));
}

bool
GOMP_OFFLOAD_dev2host (int number, void *destination, const void *source, size_t size)
{
  return copy_blocking (number, COPY (GCN_FROM_DEVICE), __builtin_frame_address (0));
}

bool
GOMP_OFFLOAD_dev2dev (int number, void *destination, const void *source, size_t size)
{
  return copy_blocking (number, COPY (GCN_ON_DEVICE), __builtin_frame_address (0));
}

bool
GOMP_OFFLOAD_openacc_async_host2dev (int number, void *destination, const void *source, size_t size,
                                     struct gcn_stream *stream)
{
  return copy_queued (number, COPY (GCN_TO_DEVICE), stream);
}

static __thread int download_target = -1;

void
gcn_plugin_redirect_download (int device)
{
  download_target = device;
}

static bool
copy_to_other_device (int number, struct gcn_copy *copy, int target_number, struct gcn_stream *stream)
{
  struct gcn_device *target = gcn_entry_device (target_number);
  struct gcn_error err;
  copy->device = gcn_entry_device (number);
  return target && copy->device && (gcn_relay (stream, copy, target, &err) || gcn_report (&err));
}

bool
GOMP_OFFLOAD_openacc_async_dev2host (int number, void *destination, const void *source, size_t size,
                                     struct gcn_stream *stream)
{
  const int target = download_target;
  download_target = -1;
  if (target >= 0 && target != number)
    return copy_to_other_device (number, COPY (GCN_FROM_DEVICE), target, stream);
  return copy_queued (number, COPY (target < 0 ? GCN_FROM_DEVICE : GCN_ON_DEVICE), stream);
}

bool
GOMP_OFFLOAD_openacc_async_dev2dev (int number, void *destination, const void *source, size_t size,
                                    struct gcn_stream *stream)
{
  return copy_queued (number, COPY (GCN_ON_DEVICE), stream);
}

bool
GOMP_OFFLOAD_memset (int number, void *destination, int value, size_t size)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return false;
  struct gcn_error err;
  gcn_early_writes_settle (&device->early_writes);
  return gcn_fill_now (device, destination, (uint8_t)value, size, &err) || gcn_report (&err);
}

int
GOMP_OFFLOAD_memcpy2d (int to_device, int from_device, size_t row_size, size_t rows, void *to, size_t to_x, size_t to_y,
                       size_t to_pitch, const void *from, size_t from_x, size_t from_y, size_t from_pitch)
{
  return GOMP_OFFLOAD_memcpy3d (to_device, from_device, row_size, rows, 1, to, to_x, to_y, 0, to_pitch, rows, from,
                                from_x, from_y, 0, from_pitch, rows);
}

/* The host is device -1.  The result is 1 for done, 0 for failed, and -1 to have libgomp copy row by row, which is also
   what the shim can trace.  */
int
GOMP_OFFLOAD_memcpy3d (int to_device, int from_device, size_t row_size, size_t rows, size_t planes, void *to,
                       size_t to_x, size_t to_y, size_t to_z, size_t to_pitch, size_t to_rows, const void *from,
                       size_t from_x, size_t from_y, size_t from_z, size_t from_pitch, size_t from_rows)
{
  const enum gcn_direction onto_device = from_device < 0 ? GCN_TO_DEVICE : GCN_ON_DEVICE;
  const struct gcn_rectangle rectangle = {
    gcn_entry_device (to_device < 0 ? from_device : to_device),
    to_device < 0 ? GCN_FROM_DEVICE : onto_device,
    row_size,
    rows,
    planes,
    { (char *)to + (to_z * to_rows + to_y) * to_pitch + to_x, to_pitch, to_rows * to_pitch },
    { (char *)from + (from_z * from_rows + from_y) * from_pitch + from_x, from_pitch, from_rows * from_pitch },
  };
  if (!rectangle.device)
    return 0;
  struct gcn_error err;
  gcn_early_writes_settle (&rectangle.device->early_writes);
  const enum gcn_state state = gcn_observed () ? GCN_PENDING : gcn_rectangle_copy (&rectangle, &err);
  return state == GCN_PENDING ? -1 : state == GCN_DONE || gcn_report (&err);
}
