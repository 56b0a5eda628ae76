#include "plugin/launch.h"

#include "plugin/console.h"
#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/observe.h"
#include "plugin/report.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* GCC 12 compiles in the size of a team's arena, and computes its offset in 32 signed bits.  */
#define ARENA_SIZE ((size_t)64 << 10)
#define MAX_ARENAS (((size_t)1 << 31) / ARENA_SIZE)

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
  void *arenas;
  uint64_t for_later_versions[3];
};

struct frame
{
  struct kernel_arguments arguments;
  char table[GCN_INLINE_TABLE];
  struct gcn_console console;
};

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
  if (launch->arenas)
    gcn_memory_free (&device_of (launch)->memory, launch->arenas, NULL);
  if (launch->large_table)
    gcn_memory_free (&device_of (launch)->memory, launch->large_table, NULL);
  gcn_buffer_release (launch->frame);
  gcn_fence_release (launch->fence);
  launch->arenas = launch->large_table = NULL;
  launch->frame = NULL;
  launch->fence = NULL;
}

static bool
arenas_in_use (struct gcn_launches *launches)
{
  const struct gcn_launch *launch;
  pthread_mutex_lock (&launches->lock);
  TAILQ_FOREACH (launch, &launches->in_flight, link)
  if (launch->grid.arenas)
    break;
  pthread_mutex_unlock (&launches->lock);
  return launch != NULL;
}

static void
lower_teams (struct gcn_launch *launch, uint32_t teams)
{
  static atomic_bool warned;
  if (teams < launch->grid.teams && launch->grid.teams_requested && !atomic_exchange (&warned, true))
    gcn_say ("warning: %s asks for %u teams, but gets %u, as each needs an arena of 64 KiB", launch->kernel->name,
             launch->grid.teams, teams);
  launch->grid.teams = teams;
}

/* Teams are lowered only if they do not fit with the device to themselves.  */
static enum gcn_state
allocate_arenas (struct gcn_launch *launch, struct gcn_error *err)
{
  struct gcn_device *device = device_of (launch);
  for (size_t teams = MIN (launch->grid.teams, MAX_ARENAS); teams > 0; teams = teams * 7 / 8)
    {
      launch->arenas = gcn_memory_alloc (device, teams * ARENA_SIZE, "team arenas", err);
      if (launch->arenas)
        {
          lower_teams (launch, (uint32_t)teams);
          return GCN_DONE;
        }
      if (arenas_in_use (&device->launches))
        return GCN_PENDING;
    }
  return GCN_FAILED;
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
                                                .arenas = launch->arenas };
  return place_table (launch, err);
}

/* A wave's stack is the private memory of all its lanes, taken as one block.  */
static hsa_kernel_dispatch_packet_t
make_packet (const struct gcn_launch *launch)
{
  const struct gcn_kernel *kernel = launch->kernel;
  const uint16_t lanes = launch->one_lane ? 1 : GCN_LANES;
  const uint32_t lane_stack = (uint32_t)roundup (gcn_options.stack_size, 1024) / GCN_LANES;
  return (hsa_kernel_dispatch_packet_t){ .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
                                         .workgroup_size_x = 1,
                                         .workgroup_size_y = lanes,
                                         .workgroup_size_z = (uint16_t)launch->grid.threads,
                                         .grid_size_x = launch->grid.teams,
                                         .grid_size_y = lanes,
                                         .grid_size_z = launch->grid.threads,
                                         .private_segment_size = MAX (kernel->private_size, lane_stack),
                                         .group_segment_size = kernel->group_size,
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
gcn_launch_start (struct gcn_launch *launch, struct gcn_error *err)
{
  enum gcn_state state = launch->grid.arenas ? allocate_arenas (launch, err) : GCN_DONE;
  if (state == GCN_DONE)
    {
      launch->fence = gcn_fence_take (&device_of (launch)->fences, err);
      state = launch->fence && fill_frame (launch, err) ? submit (launch) : GCN_FAILED;
    }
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
      launch->end_time = launch->start_time + (gcn_time_at_tick (ticks.end) - gcn_time_at_tick (ticks.start));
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
gcn_launch_run (struct gcn_launch *launch, struct gcn_error *err)
{
  enum gcn_state state;
  while ((state = gcn_launch_start (launch, err)) == GCN_PENDING && !gcn_must_end ())
    usleep (BUSY_POLL / 1000);
  if (state != GCN_DONE)
    return state == GCN_PENDING;

  /* Nothing tells the host that the console has filled up.  */
  for (uint64_t timeout = FIRST_POLL; !gcn_must_end ();
       timeout = launch->printed ? BUSY_POLL : MIN (2 * timeout, GCN_LONG_WAIT))
    {
      gcn_fence_wait (launch->fence, timeout);
      state = gcn_launch_poll (launch, err);
      if (state != GCN_PENDING)
        return state == GCN_DONE;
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
