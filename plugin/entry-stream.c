/* libgomp may hold its list of queues locked during these calls, so they leave the program's end to their return.  */
#include "plugin/ending.h"
#include "plugin/entry.h"
#include "plugin/observe.h"
#include "plugin/report.h"

static bool
usable (void)
{
  struct gcn_error err;
  return gcn_devices_usable (&err) || gcn_report (&err);
}

struct gcn_stream *
GOMP_OFFLOAD_openacc_async_construct (int number)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return NULL;
  struct gcn_error err;
  struct gcn_stream *stream = gcn_stream_create (&device->streams, &err);
  if (!stream)
    gcn_report (&err);
  return stream;
}

/* The device is finalised next, and that finishes the work on all its streams.  */
bool
GOMP_OFFLOAD_openacc_async_destruct (struct gcn_stream *stream)
{
  (void)stream;
  return true;
}

/* libgomp takes any answer but 0 for "idle", so an error cannot be returned.  */
int
GOMP_OFFLOAD_openacc_async_test (struct gcn_stream *stream)
{
  if (!usable ())
    gcn_abort ();
  gcn_ending_guard_thread ();
  return gcn_stream_idle (stream) || (gcn_ending () && !gcn_must_end ());
}

bool
GOMP_OFFLOAD_openacc_async_synchronize (struct gcn_stream *stream)
{
  if (!usable ())
    return false;
  gcn_profile_wait (false);
  gcn_stream_wait (stream);
  if (!gcn_end_on_return ())
    return false;
  gcn_profile_wait (true);
  return true;
}

bool
GOMP_OFFLOAD_openacc_async_serialize (struct gcn_stream *earlier, struct gcn_stream *later)
{
  if (!usable ())
    return false;
  gcn_profile_wait (false);
  gcn_stream_follow (later, earlier);
  gcn_profile_wait (true);
  return true;
}

/* The callbacks only free memory, which a forked child can do without.  */
void
GOMP_OFFLOAD_openacc_async_queue_callback (struct gcn_stream *stream, void (*function) (void *), void *data)
{
  if (!gcn_forked ())
    gcn_stream_call (stream, function, data);
}

void *
GOMP_OFFLOAD_openacc_create_thread_data (int number)
{
  return gcn_device_by_number (number);
}

void
GOMP_OFFLOAD_openacc_destroy_thread_data (void *data)
{
  (void)data;
}
