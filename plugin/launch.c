#include "plugin/launch.h"

#include "plugin/console.h"
#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/libgomp.h"
#include "plugin/observe.h"
#include "plugin/report.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define DEFAULT_STACK_SIZE (UINT64_C (32) << 10)
#define LOCAL_MEMORY_SIZE (UINT64_C (64) << 10)

/* The hardware counts a wave's private memory in 13 bits of kibibytes.  */
#define PRIVATE_UNIT 1024
#define MAX_PRIVATE_SIZE (UINT64_C (8191) * PRIVATE_UNIT)

#define BUSY_POLL (GCN_MILLISECOND / 10)
#define FIRST_POLL (8 * GCN_MILLISECOND)
#define MAX_NAMED_KERNELS 8

/* GCC's kernels declare no arguments, yet read these.  */
struct kernel_arguments
{
  const void *table;
  uint64_t unused;
  struct gcn_console *console;
  void *heap;
  void *arenas, *stacks;
  uint32_t arena_size, stack_size;
  uint64_t padding;
};

struct frame
{
  struct kernel_arguments arguments;
  char table[GCN_INLINE_TABLE];
  struct gcn_console console;
};

static __thread bool serving;

static struct gcn_device *
device_of (const struct gcn_launch *launch)
{
  return launch->kernel->executable->device;
}

static struct frame *
frame_of (const struct gcn_launch *launch)
{
  return launch->frame->bytes;
}

void
gcn_launches_init (struct gcn_device *device, hsa_amd_memory_pool_t kernarg_pool)
{
  gcn_buffer_pool_init (&device->launches.frames, device->agent, kernarg_pool, sizeof (struct frame));
  pthread_mutex_init (&device->launches.lock, NULL);
  TAILQ_INIT (&device->launches.in_flight);
}

static void
release_resources (struct gcn_launch *launch)
{
  gcn_workspace_release (&launch->workspace, device_of (launch));
  if (launch->large_table)
    gcn_memory_free (&device_of (launch)->memory, launch->large_table, NULL);
  gcn_buffer_release (launch->frame);
  gcn_fence_release (launch->fence);
  launch->large_table = NULL;
  launch->frame = NULL;
  launch->fence = NULL;
}

/* Only GCC 12's kernels declare private memory.  Those of other compilers always use it.  */
static bool
has_private_stack (const struct gcn_launch *launch)
{
  return launch->kernel->private_size > 0 || launch->flat;
}

static uint64_t
wanted_stack_size (const struct gcn_launch *launch)
{
  return roundup (MAX (launch->kernel->executable->stack_size, gcn_options.stack_size), PRIVATE_UNIT);
}

static bool
size_workspace (struct gcn_launch *launch, struct gcn_error *err)
{
  const uint64_t stack_size = wanted_stack_size (launch);
  launch->workspace.arena_size = launch->grid.openmp ? launch->kernel->executable->arena_size : 0;
  if (!has_private_stack (launch))
    launch->workspace.stack_size = (uint32_t)(stack_size ? stack_size : DEFAULT_STACK_SIZE);
  return !has_private_stack (launch) || stack_size <= MAX_PRIVATE_SIZE
         || gcn_fail (err, "GCN_STACK_SIZE can be at most 8191K for %s, whose stacks are the hardware's",
                      launch->kernel->name);
}

static bool
place_table (struct gcn_launch *launch, struct gcn_error *err)
{
  struct frame *frame = frame_of (launch);
  if (!launch->host_table)
    frame->arguments.table = launch->device_table;
  else if (launch->standalone)
    memcpy (frame, launch->host_table, MIN (launch->table_size, offsetof (struct frame, console)));
  else if (launch->table_size <= sizeof frame->table)
    frame->arguments.table = memcpy (frame->table, launch->host_table, launch->table_size);
  else
    {
      launch->large_table = gcn_memory_alloc (device_of (launch), launch->table_size, "kernel arguments", err);
      frame->arguments.table = launch->large_table;
      return launch->large_table
             && gcn_copy_now (device_of (launch), GCN_TO_DEVICE, launch->large_table, launch->host_table,
                              launch->table_size, err);
    }
  return true;
}

static bool
fill_frame (struct gcn_launch *launch, struct gcn_error *err)
{
  launch->frame = gcn_buffer_take (&device_of (launch)->launches.frames, err);
  if (!launch->frame)
    return false;
  struct frame *frame = frame_of (launch);
  gcn_console_reset (&frame->console, launch->frame->used);
  launch->frame->used = true;
  frame->arguments = (struct kernel_arguments){ .console = &frame->console,
                                                .heap = launch->kernel->executable->heap,
                                                .arenas = launch->workspace.arenas,
                                                .stacks = launch->workspace.stacks,
                                                .arena_size = launch->workspace.arena_size,
                                                .stack_size = launch->workspace.stack_size };
  return place_table (launch, err);
}

/* The teams on a compute unit share its local memory.  */
static uint32_t
group_size (const struct gcn_launch *launch)
{
  if (!launch->grid.openmp || !launch->kernel->executable->low_latency_pool)
    return launch->kernel->group_size;
  const uint64_t share = LOCAL_MEMORY_SIZE / MAX (launch->grid.teams / device_of (launch)->compute_units, 1);
  const uint64_t pool = gcn_options.low_latency_size ? MIN (gcn_options.low_latency_size, LOCAL_MEMORY_SIZE) : share;
  return MAX (launch->kernel->group_size, (uint32_t)pool);
}

/* A wave's private stack is the private memory of all its lanes, taken as one block.  */
static hsa_kernel_dispatch_packet_t
make_packet (const struct gcn_launch *launch)
{
  const struct gcn_kernel *kernel = launch->kernel;
  const uint16_t threads = (uint16_t)launch->grid.threads;
  const uint16_t x = launch->flat ? threads : 1, y = launch->flat ? 1 : GCN_LANES, z = launch->flat ? 1 : threads;
  const uint32_t lane_stack = has_private_stack (launch) ? (uint32_t)wanted_stack_size (launch) / GCN_LANES : 0;
  return (hsa_kernel_dispatch_packet_t){ .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
                                         .workgroup_size_x = x,
                                         .workgroup_size_y = y,
                                         .workgroup_size_z = z,
                                         .grid_size_x = launch->grid.teams * x,
                                         .grid_size_y = y,
                                         .grid_size_z = z,
                                         .private_segment_size = MAX (kernel->private_size, lane_stack),
                                         .group_segment_size = group_size (launch),
                                         .kernel_object = kernel->object,
                                         .kernarg_address = frame_of (launch),
                                         .completion_signal = launch->fence->signal };
}

static void
unlist (struct gcn_launch *launch)
{
  struct gcn_launches *launches = &device_of (launch)->launches;
  pthread_mutex_lock (&launches->lock);
  TAILQ_REMOVE (&launches->in_flight, launch, link);
  pthread_mutex_unlock (&launches->lock);
}

/* The launch is listed first, since the kernel may fault at once.  */
static enum gcn_state
submit (struct gcn_launch *launch)
{
  struct gcn_device *device = device_of (launch);
  pthread_mutex_lock (&device->launches.lock);
  TAILQ_INSERT_TAIL (&device->launches.in_flight, launch, link);
  pthread_mutex_unlock (&device->launches.lock);

  const hsa_kernel_dispatch_packet_t packet = make_packet (launch);
  if (!gcn_queue_submit (device, &packet, &launch->after, launch->stream, &launch->slot))
    {
      unlist (launch);
      return GCN_PENDING;
    }
  launch->fence->queue = launch->slot.queue;
  GCN_DEBUG ("device %d: launched %s with %u teams of %u threads", device->number, launch->kernel->name,
             launch->grid.teams, launch->grid.threads);
  return GCN_DONE;
}

enum gcn_state
gcn_launch_start (struct gcn_launch *launch, struct gcn_launch *previous, struct gcn_error *err)
{
  if (!size_workspace (launch, err))
    return GCN_FAILED;
  const bool borrowed = previous && gcn_workspace_borrow (&launch->workspace, &previous->workspace, &launch->grid);
  enum gcn_state state
      = borrowed ? GCN_DONE : gcn_workspace_create (&launch->workspace, launch->kernel, &launch->grid, err);
  if (state == GCN_DONE)
    {
      launch->fence = gcn_fence_take (&device_of (launch)->fences, err);
      state = launch->fence && fill_frame (launch, err) ? submit (launch) : GCN_FAILED;
    }
  if (borrowed)
    gcn_workspace_disown (state == GCN_DONE ? &previous->workspace : &launch->workspace);
  if (state != GCN_DONE)
    release_resources (launch);
  return state;
}

/* exit and abort end only the wave that calls them, and leave a signal and a status in the return value.  */
static void
act_on_return_value (const struct gcn_launch *launch)
{
  const uint32_t value = launch->return_value, signal = value >> 8 & 0xff;
  if (launch->standalone || value >> 16 == GCN_RETURNED)
    return;
  if (value >> 16 == GCN_EXITED && signal == 0)
    {
      gcn_end_with ((int)(value & 0xff));
      return;
    }
  const char *name = launch->kernel->name;
  const int number = device_of (launch)->number;
  if (value >> 16 != GCN_EXITED)
    gcn_say ("%s on device %d overwrote its own status with %#x; look for a stray write", name, number, value);
  else if (signal == SIGABRT)
    gcn_say ("%s aborted on device %d", name, number);
  else
    gcn_say ("%s raised signal %u on device %d", name, signal, number);
  gcn_abort ();
}

static void
read_times (struct gcn_launch *launch)
{
  hsa_amd_profiling_dispatch_time_t ticks;
  if (gcn_hsa.amd_profiling_get_dispatch_time (device_of (launch)->agent, launch->fence->signal, &ticks)
      == HSA_STATUS_SUCCESS)
    {
      launch->start_time = gcn_time_at_tick (ticks.start);
      launch->end_time = launch->start_time + gcn_duration_of (ticks.end - ticks.start);
    }
}

static void
retire (struct gcn_launch *launch)
{
  launch->return_value = frame_of (launch)->console.return_value;
  if (gcn_observed ())
    read_times (launch);
  unlist (launch);
  gcn_queue_retire (&device_of (launch)->queues, launch->slot);
  gcn_fence_set_clear (&launch->after);
  release_resources (launch);
  act_on_return_value (launch);
}

/* A barrier packet behind a failed copy never lets the kernel go.  */
static bool
input_failed (const struct gcn_launch *launch)
{
  for (unsigned i = 0; i < launch->after.count; i++)
    if (gcn_fence_state (launch->after.fences[i]) == GCN_FAILED)
      return true;
  return false;
}

enum gcn_state
gcn_launch_poll (struct gcn_launch *launch, struct gcn_error *err)
{
  struct gcn_device *device = device_of (launch);
  const enum gcn_state state = gcn_fence_state (launch->fence);
  pthread_mutex_lock (&device->launches.lock);
  launch->printed = gcn_console_drain (&frame_of (launch)->console, state != GCN_PENDING);
  pthread_mutex_unlock (&device->launches.lock);

  if (input_failed (launch))
    gcn_fail (err, "device %d failed to copy the data for %s", device->number, launch->kernel->name);
  else if (state == GCN_FAILED)
    gcn_fail (err, "device %d failed to run %s", device->number, launch->kernel->name);
  else
    {
      if (state == GCN_DONE)
        retire (launch);
      return state;
    }
  unlist (launch);
  return GCN_FAILED;
}

bool
gcn_launch_has_request (const struct gcn_launch *launch)
{
  return launch->kernel->executable->calls_host && gcn_console_request (&frame_of (launch)->console);
}

void
gcn_launch_serve_request (struct gcn_launch *launch)
{
  struct gcn_console *console = &frame_of (launch)->console;
  const uint64_t *words = gcn_console_request (console);
  serving = true;
  gcn_libgomp.target_rev (words[0], words[1], words[2], words[3], words[4], (int)words[5], NULL, NULL, NULL);
  serving = false;
  pthread_mutex_lock (&device_of (launch)->launches.lock);
  gcn_console_answer (console);
  pthread_mutex_unlock (&device_of (launch)->launches.lock);
  launch->printed = true;
}

bool
gcn_launch_serving (void)
{
  return serving;
}

bool
gcn_launch_run (struct gcn_launch *launch, struct gcn_error *err)
{
  enum gcn_state state;
  while ((state = gcn_launch_start (launch, NULL, err)) == GCN_PENDING && !gcn_must_end ())
    usleep (BUSY_POLL / 1000);
  if (state != GCN_DONE)
    return state == GCN_PENDING;

  /* Nothing tells the host that the console has filled up, or holds a request.  */
  const bool calls_host = launch->kernel->executable->calls_host;
  for (uint64_t timeout = calls_host ? BUSY_POLL : FIRST_POLL; !gcn_must_end ();
       timeout = launch->printed ? BUSY_POLL : MIN (2 * timeout, calls_host ? FIRST_POLL : GCN_LONG_WAIT))
    {
      gcn_fence_wait (launch->fence, timeout);
      state = gcn_launch_poll (launch, err);
      if (state != GCN_PENDING)
        return state == GCN_DONE;
      if (gcn_launch_has_request (launch))
        gcn_launch_serve_request (launch);
    }
  unlist (launch);
  return true;
}

void
gcn_launches_report (struct gcn_device *device)
{
  unsigned count = 0;
  const struct gcn_launch *launch;
  /* The lock stays taken: the program is about to end, and nothing should follow the report.  */
  pthread_mutex_lock (&device->launches.lock);
  TAILQ_FOREACH (launch, &device->launches.in_flight, link)
  gcn_console_drain (&frame_of (launch)->console, true);
  TAILQ_FOREACH (launch, &device->launches.in_flight, link)
  if (gcn_fence_state (launch->fence) != GCN_DONE && count++ < MAX_NAMED_KERNELS)
    gcn_say ("  in flight: %s, with %u teams of %u threads", launch->kernel->name, launch->grid.teams,
             launch->grid.threads);
  if (count > MAX_NAMED_KERNELS)
    gcn_say ("  in flight: %u later kernels", count - MAX_NAMED_KERNELS);
  if (count == 0)
    gcn_say ("  no kernel is in flight, so a copy or another library is the cause");
}
