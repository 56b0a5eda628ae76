/* aql.h - The packet processor of one AQL queue.  Packets start in order; those without the barrier bit overlap.  */
#pragma once
#include "common/hsa-api.h"
#include "device/machine/gpu.h"
#include "device/machine/scheduler.h"

#ifdef HAVE_HSA_HSA_H
#include <hsa/amd_hsa_signal.h>
#else
#include <amd_hsa_signal.h>
#endif

union aql_packet
{
  uint16_t header;
  hsa_kernel_dispatch_packet_t kernel;
  hsa_barrier_and_packet_t barrier; /* Barrier-OR has the same layout.  */
};

/* Barrier packets so far, on all queues.  */
extern _Atomic uint64_t aql_barrier_count;

struct aql_queue;

/* What differs between the front doors.  */
struct aql_door
{
  /* Decrement SIGNAL and wake its waiters, under the scheduler's lock.  */
  void (*complete) (amd_signal_t *signal);
  /* QUEUE has halted, and FAULT has been reported.  */
  void (*failed) (struct aql_queue *queue, const struct fault *fault);
  /* Optional: a packet that must wait for all earlier ones, whatever its barrier bit.  */
  bool (*must_drain) (struct aql_queue *queue, const union aql_packet *packet);
  /* Runs all but barrier packets: aql_execute, or a wrapper of it.  */
  bool (*execute) (struct aql_queue *queue, uint64_t index, struct fault *fault);
};

struct aql_queue
{
  struct channel channel;
  const struct aql_door *door;
  struct gpu *gpu;
  amd_queue_t *shared; /* What the program and its kernels see.  It and the ring are host blocks.  */
  uint64_t launched, visible, last_doorbell;
  _Alignas (64) _Atomic uint64_t doorbell;
};

/* Stop it with scheduler_remove.  */
void aql_start (struct aql_queue *queue, const struct aql_door *door, struct gpu *gpu, amd_queue_t *shared);

union aql_packet *aql_packet (const struct aql_queue *queue, uint64_t index);
hsa_packet_type_t aql_packet_type (const union aql_packet *packet);
bool aql_execute (struct aql_queue *queue, uint64_t index, struct fault *fault);
