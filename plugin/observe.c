#include "plugin/observe.h"

#include "plugin/device.h"
#include "plugin/libgomp.h"

#include <dlfcn.h>

/* Numbers and records of the OpenACC 2.6 profiling interface.  */
enum
{
  ACC_NO_EVENT = 0,
  ACC_ALLOC = 8,
  ACC_FREE = 9,
  ACC_LAUNCH_START = 18,
  ACC_LAUNCH_END,
  ACC_UPLOAD_START,
  ACC_UPLOAD_END,
  ACC_DOWNLOAD_START,
  ACC_DOWNLOAD_END,
  ACC_WAIT_START,
  ACC_WAIT_END,

  ACC_CONSTRUCT_PARALLEL = 0,
  ACC_CONSTRUCT_WAIT = 14,
  ACC_DEVICE_API_OTHER = 4
};

struct acc_event_info
{
  int32_t event_type, valid_bytes, parent_construct, implicit;
  void *tool_info;
  const char *name;
  uintptr_t details[3]; /* Gangs, workers and vector length; or bytes, host address and device address.  */
};

/* The start of libgomp's record of a thread.  Both pointers are null unless a tool is listening.  */
struct acc_thread
{
  void *unused[4];
  int32_t *prof_info_event_type;
  int32_t *api_info_device_api;
  bool callbacks_enabled; /* A callback must turn them off to call the runtime, or the next event would deadlock.  */
};

static const struct
{
  int32_t before, after;
} acc_events[] = {
  [GCN_EVENT_LAUNCH] = { ACC_LAUNCH_START, ACC_LAUNCH_END },
  [GCN_EVENT_TO_DEVICE] = { ACC_UPLOAD_START, ACC_UPLOAD_END },
  [GCN_EVENT_FROM_DEVICE] = { ACC_DOWNLOAD_START, ACC_DOWNLOAD_END },
  [GCN_EVENT_ON_DEVICE] = { ACC_NO_EVENT, ACC_NO_EVENT },
  [GCN_EVENT_ALLOC] = { ACC_NO_EVENT, ACC_ALLOC },
  [GCN_EVENT_FREE] = { ACC_NO_EVENT, ACC_FREE },
};

static struct gcn_shim_hooks shim;
static __thread bool muted;

void
gcn_observers_find (void)
{
  const struct gcn_shim_hooks *hooks = dlsym (RTLD_DEFAULT, GCN_SHIM_HOOKS);
  if (hooks)
    shim = *hooks;
}

bool
gcn_observed (void)
{
  return shim.begin != NULL;
}

static const struct acc_thread *
profiled_thread (void)
{
  const struct acc_thread *thread = gcn_libgomp.goacc_thread ();
  return thread && thread->prof_info_event_type && thread->api_info_device_api ? thread : NULL;
}

/* A tool's callbacks are user code.  */
bool
gcn_in_openacc_construct (void)
{
  return shim.launch_follows && shim.launch_follows () && !profiled_thread ();
}

void
gcn_observe_no_device (const char *cause)
{
  if (shim.no_device)
    shim.no_device (cause);
}

struct gcn_event
gcn_event_for_copy (const struct gcn_copy *copy, const void *queue)
{
  static const enum gcn_event_kind kinds[] = { [GCN_TO_DEVICE] = GCN_EVENT_TO_DEVICE,
                                               [GCN_FROM_DEVICE] = GCN_EVENT_FROM_DEVICE,
                                               [GCN_ON_DEVICE] = GCN_EVENT_ON_DEVICE };
  const bool download = copy->direction == GCN_FROM_DEVICE;
  const void *other_side = download ? copy->destination : copy->source;
  return (struct gcn_event){ .kind = kinds[copy->direction],
                             .device = copy->device->number,
                             .queue = queue,
                             .host = copy->direction == GCN_ON_DEVICE ? NULL : other_side,
                             .address = download ? copy->source : copy->destination,
                             .bytes = copy->size };
}

struct gcn_event
gcn_event_for_launch (const struct gcn_launch *launch, const void *queue)
{
  return (struct gcn_event){ .kind = GCN_EVENT_LAUNCH,
                             .device = launch->kernel->executable->device->number,
                             .queue = queue,
                             .kernel = launch->kernel->name,
                             .teams = launch->grid.teams,
                             .threads = launch->grid.threads };
}

void
gcn_event_begin (struct gcn_event *event)
{
  if (shim.begin)
    shim.begin (event);
  gcn_event_start (event);
}

void
gcn_event_start (struct gcn_event *event)
{
  if (shim.begin && event->kind != GCN_EVENT_LAUNCH)
    event->start_ns = gcn_now ();
}

void
gcn_event_end (struct gcn_event *event, const struct gcn_launch *launch)
{
  if (!shim.begin)
    return;
  event->end_ns = launch && launch->end_time != 0 ? launch->end_time : gcn_now ();
  if (launch)
    {
      event->start_ns = launch->end_time != 0 ? launch->start_time : event->end_ns;
      event->teams = launch->grid.teams;
    }
  shim.end (event);
}

/* A tool may leave a pointer in a start event, and gets it back in the end event.  */
static void
dispatch (const struct acc_thread *thread, struct acc_event_info *info)
{
  static __thread void *tool_info;
  if (muted || !thread->callbacks_enabled)
    return;
  const bool paired = info->event_type >= ACC_LAUNCH_START, starts = paired && info->event_type % 2 == 0;
  info->tool_info = paired && !starts ? tool_info : NULL;
  *thread->prof_info_event_type = info->event_type;
  *thread->api_info_device_api = ACC_DEVICE_API_OTHER;
  gcn_libgomp.goacc_profiling_dispatch (thread->prof_info_event_type, info, thread->api_info_device_api);
  if (starts)
    tool_info = info->tool_info;
}

/* libgomp does not say which construct it is working for.  */
static void
profile (const struct gcn_event *event, int32_t type)
{
  const struct acc_thread *thread = type != ACC_NO_EVENT ? profiled_thread () : NULL;
  if (!thread)
    return;
  const bool launch = event->kind == GCN_EVENT_LAUNCH;
  /* GCC's plugin gives no size for a free, and GCC's tests insist on that.  */
  const size_t bytes = event->kind == GCN_EVENT_FREE ? 0 : event->bytes;
  struct acc_event_info info
      = { .event_type = type,
          .valid_bytes = sizeof info,
          .parent_construct = ACC_CONSTRUCT_PARALLEL,
          .implicit = 1,
          .name = event->kernel,
          .details = { launch ? event->teams : bytes, launch ? event->threads : (uintptr_t)event->host,
                       launch ? GCN_LANES : (uintptr_t)event->address } };
  dispatch (thread, &info);
}

void
gcn_profile_before (const struct gcn_event *event)
{
  profile (event, acc_events[event->kind].before);
}

void
gcn_profile_after (const struct gcn_event *event)
{
  profile (event, acc_events[event->kind].after);
}

void
gcn_profile_wait (bool over)
{
  const struct acc_thread *thread = profiled_thread ();
  struct acc_event_info info = { .event_type = over ? ACC_WAIT_END : ACC_WAIT_START,
                                 .valid_bytes = offsetof (struct acc_event_info, name),
                                 .parent_construct = ACC_CONSTRUCT_WAIT };
  if (thread)
    dispatch (thread, &info);
}

void
gcn_call_unprofiled (void (*function) (void *), void *data)
{
  muted = true;
  function (data);
  muted = false;
}
