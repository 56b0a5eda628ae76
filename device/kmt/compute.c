/* compute.c - What a GPU's firmware does for ROCr around the packets of an AQL queue: interrupts, the scratch
   handshake, error codes and cache invalidation.  */
#include "device/kmt/thunk.h"
#include "device/machine/ending.h"

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

/* What a queue's inactive signal tells ROCr.  */
#define NEED_SCRATCH INT64_C (1)
#define BAD_PACKET INT64_C (32)
#define SCRATCH_RETURNED INT64_C (512)
#define APERTURE_VIOLATION INT64_C (0x20000000)
#define ILLEGAL_INSTRUCTION INT64_C (0x40000000)
#define TRAP INT64_C (0x80000000)

enum
{
  PM4_FORMAT = 1
};

/* Add AMOUNT, and interrupt.  */
static void
add_to_signal (amd_signal_t *signal, int64_t amount)
{
  /* Once the value has changed, the signal may be destroyed.  */
  const bool has_event = signal->event_mailbox_ptr;
  const uint32_t event_id = signal->event_id;
  __atomic_fetch_add (&signal->value, amount, __ATOMIC_SEQ_CST);
  if (has_event)
    event_fire (event_id);
}

static void
complete (amd_signal_t *signal)
{
  add_to_signal (signal, -1);
}

static amd_signal_t *
inactive_signal (const struct aql_queue *queue)
{
  return as_pointer (queue->shared->queue_inactive_signal.handle);
}

static int64_t
request_of (const struct aql_queue *queue)
{
  return __atomic_load_n (&inactive_signal (queue)->value, __ATOMIC_ACQUIRE);
}

static bool
uses_scratch_once (const struct aql_queue *queue)
{
  return __atomic_load_n (&queue->shared->queue_properties, __ATOMIC_ACQUIRE) & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;
}

static uint32_t
scratch_need (const union aql_packet *packet)
{
  return aql_packet_type (packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH ? packet->kernel.private_segment_size : 0;
}

static bool
lacks_scratch (const struct aql_queue *queue, const union aql_packet *packet)
{
  return scratch_need (packet) > __atomic_load_n (&queue->shared->scratch_wave64_lane_byte_size, __ATOMIC_ACQUIRE);
}

/* ROCr sizes scratch by the packet at the read index, and hears one request at a time.  */
static bool
must_drain (struct aql_queue *queue, const union aql_packet *packet)
{
  return scratch_need (packet) && (lacks_scratch (queue, packet) || uses_scratch_once (queue) || request_of (queue));
}

/* Stall until ROCr has served REQUEST.  False if the queue was halted instead.  */
static bool
ask (struct aql_queue *queue, int64_t request, struct fault *fault)
{
  add_to_signal (inactive_signal (queue), request);
  for (useconds_t pause = 10; !queue->channel.halted; pause += pause < 1000 ? pause / 4 : 0)
    {
      if (!request_of (queue) && (request != SCRATCH_RETURNED || !uses_scratch_once (queue)))
        return true;
      usleep (pause);
    }
  *fault = (struct fault){ .kind = FAULT_CANCELLED };
  return false;
}

/* ROCr's only use of PM4 is to invalidate the instruction cache.  For gfx8 it fills the slot with bare commands.  */
static bool
is_pm4 (const struct aql_queue *queue, const union aql_packet *packet)
{
  return aql_packet_type (packet) == HSA_PACKET_TYPE_VENDOR_SPECIFIC
         && (queue->gpu->arch->generation == GCN_GFX8
             || ((const hsa_amd_vendor_packet_header_t *)packet)->AmdFormat == PM4_FORMAT);
}

static bool
execute (struct aql_queue *queue, uint64_t index, struct fault *fault)
{
  const union aql_packet *packet = aql_packet (queue, index);
  if (is_pm4 (queue, packet))
    {
      processor_code_changed (queue->gpu->processor);
      return true;
    }
  if (aql_packet_type (packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
    {
      const enum blit_outcome outcome = blit_try (queue->gpu, &packet->kernel, fault);
      if (outcome != NOT_A_BLIT)
        return outcome == BLIT_DONE;
      kernel_count++;
    }
  const bool asks = lacks_scratch (queue, packet);
  scratch_request_count += asks;
  if (asks && !ask (queue, NEED_SCRATCH, fault))
    return false;
  const bool returns = asks && uses_scratch_once (queue);
  return aql_execute (queue, index, fault) && (!returns || ask (queue, SCRATCH_RETURNED, fault));
}

/* ROCr stores a negative value when the program's callback has returned.  */
static bool
error_is_handled (void *queue)
{
  return request_of (queue) < 0;
}

static void
failed (struct aql_queue *queue, const struct fault *fault)
{
  static const int64_t codes[] = {
    [FAULT_LDS] = APERTURE_VIOLATION,
    [FAULT_STACK] = APERTURE_VIOLATION,
    [FAULT_INSTRUCTION] = ILLEGAL_INSTRUCTION,
    [FAULT_TRAP] = TRAP,
    [FAULT_DISPATCH] = BAD_PACKET,
    [FAULT_HOST] = TRAP,
    [FAULT_CANCELLED] = TRAP,
  };
  if (fault->kind == FAULT_MEMORY)
    {
      event_report_memory_fault (queue->gpu, fault);
      return;
    }
  add_to_signal (inactive_signal (queue), codes[fault->kind]);
  await_handler (error_is_handled, queue);
}

struct channel *
compute_queue_create (struct gpu *gpu, HsaQueueResource *resource)
{
  static const struct aql_door door = { complete, failed, must_drain, execute };
  struct aql_queue *queue = aligned_alloc (_Alignof (struct aql_queue), sizeof *queue);
  if (!queue)
    return NULL;
  aql_start (queue, &door, gpu, as_pointer (resource->QueueRptrValue - offsetof (amd_queue_t, read_dispatch_id)));
  resource->QueueDoorBell = (uintptr_t)&queue->doorbell;
  return &queue->channel;
}
