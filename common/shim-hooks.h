/* shim-hooks.h - What the plugin and libgomp-shim tell each other.  Either works without the other.

   The plugin looks GCN_SHIM_HOOKS up once, with dlsym (RTLD_DEFAULT), and keeps the pointer; the shim is never
   unloaded.  The hooks are thread-safe, call neither libgomp nor the plugin, and may be called under any lock.  */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GCN_SHIM_HOOKS "gcn_shim_hooks_2"

enum gcn_event_kind
{
  GCN_EVENT_LAUNCH,
  GCN_EVENT_TO_DEVICE,
  GCN_EVENT_FROM_DEVICE,
  GCN_EVENT_ON_DEVICE,
  GCN_EVENT_ALLOC,
  GCN_EVENT_FREE
};

/* One thing that libgomp asked of the plugin.  */
struct gcn_event
{
  enum gcn_event_kind kind;
  int device;                /* The plugin's own number.  */
  const void *queue;         /* Identifies the async queue or nowait region; NULL for synchronous work.  */
  const void *host;          /* Copies to and from the device.  */
  const void *address;       /* On the device: the block, or the destination of GCN_EVENT_ON_DEVICE.  */
  size_t bytes;              /* Copies and allocations.  */
  const char *kernel;        /* Launches; read only during BEGIN.  */
  uint32_t teams, threads;   /* Launches, as dispatched.  */
  uint64_t start_ns, end_ns; /* CLOCK_MONOTONIC; read only by END.  */
  bool arguments;            /* For END: the copy is only a table that goes with a kernel's arguments.  */
  void *context[2];          /* The shim's, from BEGIN to END.  */
};

struct gcn_shim_hooks
{
  /* True while this thread is in an OpenACC compute construct.  Its next allocation is then the launch's block, and
     openacc_exec or openacc_async_exec is certain to follow.  */
  bool (*launch_follows) (void);

  /* The rest is NULL unless the user asked for a trace or a profile.  */

  /* Called on the thread on which libgomp asks for the work, before the entry point returns.  */
  void (*begin) (struct gcn_event *event);
  /* Called once for each BEGIN, on any thread, with that event or a copy of it, when the work is done.  For a copy,
     the host buffer must still be valid and hold the bytes.  */
  void (*end) (const struct gcn_event *event);
  /* Called if the plugin offers no device.  */
  void (*no_device) (const char *cause);
};

/* The other way: the shim looks these up in the plugin.  */

/* The destination of this thread's next queued copy to the host is really in the memory of DEVICE.  */
__attribute__ ((visibility ("default"))) void gcn_plugin_redirect_download (int device);

/* Give the freed memory that DEVICE keeps for reuse back to the system.  */
__attribute__ ((visibility ("default"))) void gcn_plugin_trim (int device);

/* Whether libgomp has started DEVICE, and not shut it down.  */
__attribute__ ((visibility ("default"))) bool gcn_plugin_is_open (int device);
