#include "device/machine/aql.h"

#include "common/stamp.h"
#include "device/machine/bell.h"
#include "device/machine/block.h"
#include "device/machine/interrupt.h"
#include "device/machine/launch-log.h"
#include "device/machine/report.h"
#include "device/machine/unified.h"

#include <inttypes.h>
#include <stdio.h>

enum
{
  MAX_OVERLAP = 8, /* Packets of one queue.  Each takes a host thread.  */
  DEPENDENCIES = 5
};

_Atomic uint64_t aql_barrier_count;

union aql_packet *
aql_packet (const struct aql_queue *queue, uint64_t index)
{
  const hsa_queue_t *ring = &queue->shared->hsa_queue;
  return (union aql_packet *)ring->base_address + (index & (ring->size - 1));
}

hsa_packet_type_t
aql_packet_type (const union aql_packet *packet)
{
  return __atomic_load_n (&packet->header, __ATOMIC_ACQUIRE) & 0xff;
}

static bool
is_barrier (const union aql_packet *packet)
{
  const hsa_packet_type_t type = aql_packet_type (packet);
  return type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR;
}

/* Whether the GPU can reach every signal that PACKET names.  */
static bool
signals_valid (const struct aql_queue *queue, const union aql_packet *packet)
{
  for (int i = is_barrier (packet) ? 0 : DEPENDENCIES; i <= DEPENDENCIES; i++)
    {
      const uint64_t handle
          = (i < DEPENDENCIES ? packet->barrier.dep_signal[i] : packet->barrier.completion_signal).handle;
      struct mapping mapping;
      if (handle
          && (handle % sizeof (amd_signal_t) || !space_find (queue->gpu->space, handle, &mapping)
              || mapping.address != (uintptr_t)mapping.host
              || ((const amd_signal_t *)as_pointer (handle))->kind != AMD_SIGNAL_KIND_USER))
        return false;
    }
  return true;
}

static bool
dependencies_met (const union aql_packet *packet)
{
  int pending = 0, met = 0;
  for (int i = 0; i < DEPENDENCIES; i++)
    {
      const amd_signal_t *signal = as_pointer (packet->barrier.dep_signal[i].handle);
      if (signal && __atomic_load_n (&signal->value, __ATOMIC_SEQ_CST) == 0)
        met++;
      else if (signal)
        pending++;
    }
  return aql_packet_type (packet) == HSA_PACKET_TYPE_BARRIER_AND ? !pending : met > 0;
}

static bool
ready (struct channel *channel)
{
  struct aql_queue *queue = (struct aql_queue *)channel;
  const uint64_t doorbell = queue->doorbell;
  if (doorbell != queue->last_doorbell)
    {
      /* Producers may overwrite each other's rings in any order, so a ring stands for all reserved slots.  */
      queue->last_doorbell = doorbell;
      queue->visible = __atomic_load_n (&queue->shared->write_dispatch_id, __ATOMIC_ACQUIRE);
    }
  if (queue->launched >= queue->visible || channel->running == MAX_OVERLAP
      || queue->launched - queue->shared->read_dispatch_id >= queue->shared->hsa_queue.size)
    return false;

  const union aql_packet *packet = aql_packet (queue, queue->launched);
  if (aql_packet_type (packet) == HSA_PACKET_TYPE_INVALID)
    return false;
  if (channel->running
      && (packet->header & 1 << HSA_PACKET_HEADER_BARRIER
          || (queue->door->must_drain && queue->door->must_drain (queue, packet))))
    return false;
  return !is_barrier (packet) || !signals_valid (queue, packet) || dependencies_met (packet);
}

/* The program may read these as soon as the signal changes.  */
static void
stamp (const struct aql_queue *queue, const union aql_packet *packet, bool is_end)
{
  amd_signal_t *signal = as_pointer (packet->kernel.completion_signal.handle);
  if (signal
      && __atomic_load_n (&queue->shared->queue_properties, __ATOMIC_RELAXED) & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING)
    __atomic_store_n (is_end ? &signal->end_ts : &signal->start_ts, gcn_stamp (), __ATOMIC_RELAXED);
}

/* Kernels read their own packet, so a slot is given back only now.  */
static void
finish (struct channel *channel, uint64_t index)
{
  if (channel->halted)
    return;
  struct aql_queue *queue = (struct aql_queue *)channel;
  union aql_packet *packet = aql_packet (queue, index);
  amd_signal_t *signal = as_pointer (packet->kernel.completion_signal.handle);
  stamp (queue, packet, true);
  __atomic_store_n (&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);

  uint64_t read = queue->shared->read_dispatch_id;
  while (read < queue->launched && aql_packet_type (aql_packet (queue, read)) == HSA_PACKET_TYPE_INVALID)
    read++;
  __atomic_store_n (&queue->shared->read_dispatch_id, read, __ATOMIC_RELEASE);
  if (signal)
    queue->door->complete (signal);
}

static bool
take (struct channel *channel, uint64_t *index)
{
  struct aql_queue *queue = (struct aql_queue *)channel;
  *index = queue->launched++;
  const union aql_packet *packet = aql_packet (queue, *index);
  if (!is_barrier (packet) || !signals_valid (queue, packet))
    return true;
  aql_barrier_count++;
  stamp (queue, packet, false);
  finish (channel, *index);
  return false;
}

static bool
reject (struct fault *fault, uint64_t index, const char *problem)
{
  *fault = (struct fault){ .kind = FAULT_DISPATCH };
  snprintf (fault->what, sizeof fault->what, "packet %" PRIu64 " %s", index, problem);
  return false;
}

bool
aql_execute (struct aql_queue *queue, uint64_t index, struct fault *fault)
{
  const union aql_packet *packet = aql_packet (queue, index);
  const hsa_kernel_dispatch_packet_t *kernel = &packet->kernel;
  if (aql_packet_type (packet) != HSA_PACKET_TYPE_KERNEL_DISPATCH)
    return reject (fault, index, "has a type that GPUs do not take");
  const unsigned dimensions = kernel->setup & 3;
  struct dispatch dispatch = {
    .grid_size = { kernel->grid_size_x, kernel->grid_size_y, kernel->grid_size_z },
    .group_size = { kernel->workgroup_size_x, kernel->workgroup_size_y, kernel->workgroup_size_z },
    .private_segment_size = kernel->private_segment_size,
    .group_segment_size = kernel->group_segment_size,
    .kernel_object = kernel->kernel_object,
    .kernarg_address = (uintptr_t)kernel->kernarg_address,
    .packet_address = (uintptr_t)packet,
    .queue_address = (uintptr_t)queue->shared,
    .id = index,
    .lds_aperture = (uint64_t)queue->shared->group_segment_aperture_base_hi << 32,
    .private_aperture = (uint64_t)queue->shared->private_segment_aperture_base_hi << 32,
    .cancelled = &queue->channel.halted,
  };
  if (dimensions == 0)
    return reject (fault, index, "has a grid of no dimensions");
  for (unsigned axis = dimensions; axis < 3; axis++)
    dispatch.grid_size[axis] = dispatch.group_size[axis] = 1;
  launch_log_add (kernel);
  if (gpu_is_unified (queue->gpu))
    unified_catch_up ();
  interrupt_kernel_starts ();
  const bool done = processor_run (queue->gpu->processor, &dispatch, fault);
  interrupt_kernel_ends ();
  return done;
}

static void
run (struct channel *channel, uint64_t index)
{
  struct aql_queue *queue = (struct aql_queue *)channel;
  const union aql_packet *packet = aql_packet (queue, index);
  struct fault fault;
  if (signals_valid (queue, packet))
    {
      stamp (queue, packet, false);
      if (queue->door->execute (queue, index, &fault))
        return;
    }
  else
    reject (&fault, index, "names a signal that does not exist");

  if (!channel_halt (channel))
    return;
  report_fault (queue->gpu, aql_packet_type (packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH ? &packet->kernel : NULL,
                &fault);
  queue->door->failed (queue, &fault);
}

void
aql_start (struct aql_queue *queue, const struct aql_door *door, struct gpu *gpu, amd_queue_t *shared)
{
  static const struct channel_ops ops = { ready, take, run, finish };
  *queue = (struct aql_queue){
    .channel.ops = &ops, .door = door, .gpu = gpu, .shared = shared, .last_doorbell = UINT64_MAX, .doorbell = UINT64_MAX
  };
  scheduler_add (&queue->channel);
}
