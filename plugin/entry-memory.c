#include "plugin/entry.h"
#include "plugin/observe.h"
#include "plugin/report.h"

static void
announce (struct gcn_event *event, uint64_t start)
{
  gcn_event_begin (event);
  event->start_ns = start;
  gcn_event_end (event, NULL);
  gcn_profile_after (event);
}

void *
GOMP_OFFLOAD_alloc (int number, size_t size)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return NULL;
  struct gcn_error err;
  const uint64_t start = gcn_observed () ? gcn_now () : 0;
  void *address = gcn_memory_alloc (device, size, "data", &err);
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

bool
GOMP_OFFLOAD_openacc_async_dev2host (int number, void *destination, const void *source, size_t size,
                                     struct gcn_stream *stream)
{
  return copy_queued (number, COPY (GCN_FROM_DEVICE), stream);
}
