/* launch.h - One dispatch of one kernel, from its arguments to the way it ended.  One thread at a time may use it.  */
#pragma once
#include "plugin/buffer.h"
#include "plugin/grid.h"
#include "plugin/queue.h"
#include "plugin/workspace.h"

#include <sys/queue.h>

/* An argument table up to this size travels with the kernel's arguments, and so costs no copy.  */
#define GCN_INLINE_TABLE 4032

/* The caller fills the first group and clears the rest.  */
struct gcn_launch
{
  const struct gcn_kernel *kernel;
  struct gcn_grid grid;
  void *device_table;     /* The argument table, if it is on the device already.  */
  const void *host_table; /* Otherwise its TABLE_SIZE bytes, which are read when the launch starts.  */
  size_t table_size;
  struct gcn_fence_set after; /* Held references; the kernel runs after all of them.  */
  const void *stream;         /* Identifies the async stream; NULL if the caller will block.  */
  bool standalone; /* HOST_TABLE overlays the kernel's arguments, and RETURN_VALUE is the caller's to interpret.  */
  bool flat;       /* As in code from LLVM, a thread is a lane and not a wave, and the grid has one dimension.  */

  uint32_t return_value;
  uint64_t start_time, end_time; /* Only while the shim observes.  */
  bool printed;                  /* The last poll found output or a request, so more may be coming.  */
  struct gcn_fence *fence;
  struct gcn_buffer *frame; /* The kernel's arguments and its console.  */
  struct gcn_workspace workspace;
  void *large_table;
  struct gcn_slot slot;
  TAILQ_ENTRY (gcn_launch) link;
};

struct gcn_launches
{
  struct gcn_buffer_pool frames;
  pthread_mutex_t lock; /* Guards the list and the draining of its consoles.  */
  TAILQ_HEAD (, gcn_launch) in_flight;
  _Atomic uint64_t workspace_bytes; /* What they hold.  */
};

void gcn_launches_init (struct gcn_device *device, hsa_amd_memory_pool_t kernarg_pool);

/* Hand LAUNCH to the device.  Pending means that there is no room until another launch has finished: try again.
   PREVIOUS is NULL, or an unretired launch that is sure to finish first, and whose workspace this one may take over. */
enum gcn_state gcn_launch_start (struct gcn_launch *launch, struct gcn_launch *previous, struct gcn_error *err);

/* Print the output of a started launch, and see whether it has finished.  If so, it holds nothing any more.  If the
   kernel called exit, the program is then ending; if it called abort, this does not return.  */
enum gcn_state gcn_launch_poll (struct gcn_launch *launch, struct gcn_error *err);

/* If the kernel is waiting for a reverse offload, these say so and run it.  That is user code, and it calls libgomp, so
   hold no lock.  */
bool gcn_launch_has_request (const struct gcn_launch *launch);
void gcn_launch_serve_request (struct gcn_launch *launch);

/* Whether this thread is serving one.  */
bool gcn_launch_serving (void);

/* Start LAUNCH and block until it has finished, or until this thread must end.  */
bool gcn_launch_run (struct gcn_launch *launch, struct gcn_error *err);

/* After a fault: print the output so far, and name the kernels that have not finished.  */
void gcn_launches_report (struct gcn_device *device);
