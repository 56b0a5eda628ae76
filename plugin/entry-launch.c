/* libgomp holds none of its locks during these calls, and they cannot return a failure, so they end the program.  */
#include "plugin/ending.h"
#include "plugin/entry.h"
#include "plugin/libgomp.h"
#include "plugin/observe.h"

static void
end_if_due (void)
{
  if (gcn_must_end ())
    gcn_end_now ();
}

static void
run_blocking (struct gcn_launch *launch, const void *frame)
{
  struct gcn_error err;
  struct gcn_event event = gcn_event_for_launch (launch, NULL);
  gcn_profile_before (&event);
  gcn_event_begin (&event);
  if (!gcn_region_run (launch, frame, &err))
    gcn_fatal (&err);
  gcn_event_end (&event, launch);
  end_if_due ();
  gcn_profile_after (&event);
}

/* libgomp also asks when a "nowait" region has finished, but from another function.  */
bool
GOMP_OFFLOAD_can_run (const struct gcn_kernel *kernel)
{
  (void)kernel;
  if (gcn_libgomp_in_blocking_target (__builtin_return_address (0)))
    gcn_region_announce ();
  return true;
}

void
GOMP_OFFLOAD_run (int number, const struct gcn_kernel *kernel, void *table, void **args)
{
  gcn_entry_device_or_end (number);
  struct gcn_launch launch = { kernel, gcn_grid_for_openmp (kernel, args), .device_table = table };
  run_blocking (&launch, __builtin_frame_address (0));
}

void
GOMP_OFFLOAD_async_run (int number, const struct gcn_kernel *kernel, void *table, void **args, void *task)
{
  struct gcn_error err;
  struct gcn_device *device = gcn_entry_device_or_end (number);
  const struct gcn_launch launch = { kernel, gcn_grid_for_openmp (kernel, args), .device_table = table };
  if (!gcn_streams_launch_nowait (&device->streams, &launch, gcn_libgomp.target_task_completion, task, &err))
    gcn_fatal (&err);
  end_if_due ();
}

/* libgomp 12 leaves the argument table to the plugin.  Its array of device addresses is a temporary, and lacks only
   the values that are passed as they are.  */
static struct gcn_launch
openacc_launch (const struct gcn_kernel *kernel, size_t count, void *const *host_addresses, void **device_addresses,
                const unsigned *dims)
{
  struct gcn_error err;
  gcn_entry_device_or_end (kernel->executable->device->number);
  struct gcn_launch launch = { kernel, .device_table = (void *)device_addresses };
  if (!gcn_grid_for_openacc (kernel, dims, &launch.grid, &err))
    gcn_fatal (&err);
  if (gcn_libgomp_has (GCN_BUILDS_OPENACC_TABLE))
    return launch;
  launch.host_table = (const void *)device_addresses;
  launch.table_size = count * sizeof *device_addresses;
  for (size_t i = 0; i < count; i++)
    if (!device_addresses[i])
      device_addresses[i] = host_addresses[i];
  return launch;
}

void
GOMP_OFFLOAD_openacc_exec (const struct gcn_kernel *kernel, size_t count, void **host_addresses,
                           void **device_addresses, const unsigned *dims, void *mapping)
{
  (void)mapping;
  struct gcn_launch launch = openacc_launch (kernel, count, host_addresses, device_addresses, dims);
  run_blocking (&launch, __builtin_frame_address (0));
}

void
GOMP_OFFLOAD_openacc_async_exec (const struct gcn_kernel *kernel, size_t count, void **host_addresses,
                                 void **device_addresses, const unsigned *dims, void *mapping,
                                 struct gcn_stream *stream)
{
  (void)mapping;
  const struct gcn_launch launch = openacc_launch (kernel, count, host_addresses, device_addresses, dims);
  const struct gcn_event event = gcn_event_for_launch (&launch, stream);
  gcn_region_queued ();
  gcn_profile_before (&event);
  gcn_stream_launch (stream, &launch);
  end_if_due ();
  gcn_profile_after (&event);
}
