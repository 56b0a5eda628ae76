/* queue.c - AQL queues, their indices and their profiling.  */
#include "device/hsa/door.h"

#include <stdio.h>
#include <stdlib.h>

struct queue
{
  struct object object;
  struct error_handler on_error;
  struct aql_queue aql;
};

static atomic_uint queue_counts[GPU_MAX];

static amd_queue_t *
shared_part (const hsa_queue_t *queue)
{
  return (amd_queue_t *)queue;
}

static void
failed (struct aql_queue *aql, const struct fault *fault)
{
  const struct queue *queue = (const struct queue *)((const char *)aql - offsetof (struct queue, aql));
  event_deliver_fault (aql->gpu, fault, queue->on_error);
}

static void
destroy_queue (struct object *object)
{
  struct queue *queue = (struct queue *)object;
  scheduler_remove (&queue->aql.channel);
  queue_counts[queue->aql.gpu->index]--;
  const hsa_queue_t *public = &queue->aql.shared->hsa_queue;
  signal_release (as_pointer (public->doorbell_signal.handle));
  block_free ((uintptr_t)public->base_address);
  block_free ((uintptr_t)public);
  free (queue);
}

static hsa_queue_t *
create_queue (struct gpu *gpu, uint32_t size, hsa_queue_type32_t type, struct error_handler on_error)
{
  static const struct aql_door door = { .complete = signal_complete, .failed = failed, .execute = aql_execute };
  static _Atomic uint64_t next_id;
  struct queue *queue = aligned_alloc (_Alignof (struct queue), sizeof *queue);
  amd_queue_t *shared = as_pointer (block_allocate_mapped (NULL, sizeof *shared, 0, gpu_bit (gpu)));
  union aql_packet *ring = as_pointer (block_allocate_mapped (NULL, size * sizeof *ring, 0, gpu_bit (gpu)));
  struct signal *doorbell = queue && shared && ring ? signal_create (0) : NULL;
  if (!doorbell)
    {
      block_free ((uintptr_t)ring);
      block_free ((uintptr_t)shared);
      free (queue);
      return NULL;
    }

  for (uint32_t i = 0; i < size; i++)
    ring[i].header = HSA_PACKET_TYPE_INVALID;
  doorbell->shared.kind = AMD_SIGNAL_KIND_DOORBELL;
  doorbell->queue = &queue->aql;
  *shared = (amd_queue_t){
    .hsa_queue = { .type = type,
                   .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                   .base_address = ring,
                   .doorbell_signal = { (uintptr_t)doorbell },
                   .size = size,
                   .id = next_id++ },
    .group_segment_aperture_base_hi = GPU_LDS_APERTURE >> 32,
    .private_segment_aperture_base_hi = GPU_PRIVATE_APERTURE >> 32,
    .max_cu_id = gpu->compute_units - 1,
    .max_wave_id = GPU_SIMDS_PER_CU * GPU_WAVES_PER_SIMD - 1,
    .read_dispatch_id_field_base_byte_offset = offsetof (amd_queue_t, read_dispatch_id),
    .queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64,
  };
  queue->on_error = (struct error_handler){ on_error.callback, &shared->hsa_queue, on_error.data };
  aql_start (&queue->aql, &door, gpu, shared);
  object_add (&queue->object, (uintptr_t)shared, destroy_queue);
  return &shared->hsa_queue;
}

hsa_status_t
hsa_queue_create (hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                  void (*callback) (hsa_status_t, hsa_queue_t *, void *), void *data, uint32_t private_segment_size,
                  uint32_t group_segment_size, hsa_queue_t **queue)
{
  (void)private_segment_size, (void)group_segment_size; /* Both are hints.  */
  REQUIRE (queue && size >= MIN_QUEUE_SIZE && size <= MAX_QUEUE_SIZE && (size & (size - 1)) == 0
           && type <= HSA_QUEUE_TYPE_COOPERATIVE);
  struct gpu *gpu;
  if (!agent_lookup (agent, &gpu))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  if (!gpu || type == HSA_QUEUE_TYPE_COOPERATIVE)
    return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
  const struct error_handler on_error = { .callback = callback, .data = data };
  *queue = ++queue_counts[gpu->index] <= MAX_QUEUES ? create_queue (gpu, size, type, on_error) : NULL;
  if (*queue)
    return HSA_STATUS_SUCCESS;
  queue_counts[gpu->index]--;
  return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t
hsa_queue_destroy (hsa_queue_t *queue)
{
  REQUIRE (queue);
  if (on_event_thread ())
    {
      fputs ("softgcn: a handler destroys a queue, which deadlocks in ROCr; leave that to another thread\n", stderr);
      return HSA_STATUS_ERROR_INVALID_RUNTIME_STATE;
    }
  return object_destroy ((uintptr_t)queue, destroy_queue) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
}

hsa_status_t
hsa_queue_inactivate (hsa_queue_t *public)
{
  REQUIRE (public);
  struct queue *queue = object_find ((uintptr_t)public, destroy_queue);
  if (!queue)
    return HSA_STATUS_ERROR_INVALID_QUEUE;
  channel_halt (&queue->aql.channel);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_profiling_set_profiler_enabled (hsa_queue_t *queue, int enable)
{
  REQUIRE (queue);
  if (!object_find ((uintptr_t)queue, destroy_queue))
    return HSA_STATUS_ERROR_INVALID_QUEUE;
  __atomic_store_n (&shared_part (queue)->queue_properties,
                    AMD_QUEUE_PROPERTIES_IS_PTR64 | (enable ? AMD_QUEUE_PROPERTIES_ENABLE_PROFILING : 0),
                    __ATOMIC_RELAXED);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_profiling_get_dispatch_time (hsa_agent_t agent, hsa_signal_t handle, hsa_amd_profiling_dispatch_time_t *time)
{
  REQUIRE (time);
  struct gpu *gpu;
  if (!agent_lookup (agent, &gpu) || !gpu)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  const struct signal *signal = signal_lookup (handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  *time = (hsa_amd_profiling_dispatch_time_t){ signal->shared.start_ts, signal->shared.end_ts };
  return HSA_STATUS_SUCCESS;
}

#define DEFINE_LOADS(order)                                                                                            \
  uint64_t hsa_queue_load_read_index_##order (const hsa_queue_t *queue)                                                \
  {                                                                                                                    \
    return __atomic_load_n (&shared_part (queue)->read_dispatch_id, __ATOMIC_ACQUIRE);                                 \
  }                                                                                                                    \
  uint64_t hsa_queue_load_write_index_##order (const hsa_queue_t *queue)                                               \
  {                                                                                                                    \
    return __atomic_load_n (&shared_part (queue)->write_dispatch_id, __ATOMIC_ACQUIRE);                                \
  }

#define DEFINE_STORE(order)                                                                                            \
  void hsa_queue_store_write_index_##order (const hsa_queue_t *queue, uint64_t value)                                  \
  {                                                                                                                    \
    __atomic_store_n (&shared_part (queue)->write_dispatch_id, value, __ATOMIC_RELEASE);                               \
  }

#define DEFINE_UPDATES(order)                                                                                          \
  uint64_t hsa_queue_add_write_index_##order (const hsa_queue_t *queue, uint64_t value)                                \
  {                                                                                                                    \
    return __sync_fetch_and_add (&shared_part (queue)->write_dispatch_id, value);                                      \
  }                                                                                                                    \
  uint64_t hsa_queue_cas_write_index_##order (const hsa_queue_t *queue, uint64_t expected, uint64_t value)             \
  {                                                                                                                    \
    return __sync_val_compare_and_swap (&shared_part (queue)->write_dispatch_id, expected, value);                     \
  }

FOR_LOAD_ORDERS (DEFINE_LOADS)
FOR_UPDATE_ORDERS (DEFINE_UPDATES)
DEFINE_STORE (relaxed)
DEFINE_STORE (release)
DEFINE_STORE (screlease)
