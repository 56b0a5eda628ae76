#include "plugin/queue.h"

#include "plugin/device.h"
#include "plugin/fault.h"
#include "plugin/observe.h"
#include "plugin/report.h"

#include <string.h>
#include <sys/param.h>

#define PACKET_SIZE 64
#define PACKETS_PER_LAUNCH 2

#define DISPATCH_HEADER (HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE | GCN_SYSTEM_FENCES)

void
gcn_queues_init (struct gcn_queues *queues)
{
  pthread_mutex_init (&queues->lock, NULL);
}

hsa_queue_t *
gcn_queue_create_hsa (struct gcn_device *device, struct gcn_error *err)
{
  uint32_t size = GCN_QUEUE_SLOTS;
  gcn_hsa.agent_get_info (device->agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &size);
  hsa_queue_t *hsa;
  if (!gcn_hsa_ok (gcn_hsa.queue_create (device->agent, MIN (size, GCN_QUEUE_SLOTS), HSA_QUEUE_TYPE_MULTI,
                                         gcn_fault_in_queue, device, UINT32_MAX, UINT32_MAX, &hsa),
                   "create a queue", err))
    return NULL;
  return hsa;
}

static struct gcn_queue *
create_queue (struct gcn_device *device, struct gcn_error *err)
{
  hsa_queue_t *hsa = gcn_queue_create_hsa (device, err);
  if (!hsa)
    return NULL;
  if (gcn_observed ())
    gcn_hsa.amd_profiling_set_profiler_enabled (hsa, 1);
  struct gcn_queue *queue = &device->queues.all[device->queues.count++];
  *queue = (struct gcn_queue){ .hsa = hsa };
  return queue;
}

bool
gcn_queues_open (struct gcn_device *device, struct gcn_error *err)
{
  pthread_mutex_lock (&device->queues.lock);
  device->queues.limit = 1 + (unsigned)gcn_options.queues;
  const bool created = create_queue (device, err) != NULL;
  pthread_mutex_unlock (&device->queues.lock);
  return created;
}

void
gcn_queues_close (struct gcn_queues *queues)
{
  pthread_mutex_lock (&queues->lock);
  while (queues->count > 0)
    gcn_hsa.queue_destroy (queues->all[--queues->count].hsa);
  pthread_mutex_unlock (&queues->lock);
}

static unsigned
slot_index (const struct gcn_queue *queue, uint64_t packet_index)
{
  return (unsigned)packet_index & (queue->hsa->size - 1);
}

static bool
has_room (const struct gcn_queue *queue)
{
  for (unsigned i = 0; i < PACKETS_PER_LAUNCH; i++)
    if (queue->busy[slot_index (queue, queue->write_index + i)])
      return false;
  return queue->write_index + PACKETS_PER_LAUNCH - gcn_hsa.queue_load_read_index_scacquire (queue->hsa)
         <= queue->hsa->size;
}

/* A packet that must wait holds up its whole queue, so a stream gets one to itself while there are enough.  */
static struct gcn_queue *
choose_queue (struct gcn_device *device, const void *stream)
{
  struct gcn_queues *queues = &device->queues;
  if (!stream && has_room (&queues->all[0]))
    return &queues->all[0];
  struct gcn_queue *best = NULL;
  for (struct gcn_queue *queue = &queues->all[1]; queue < queues->all + queues->count; queue++)
    if (has_room (queue))
      {
        if (stream && queue->stream == stream)
          return queue;
        if (!best || queue->running < best->running)
          best = queue;
      }
  if ((!best || best->running > 0) && queues->count < queues->limit)
    {
      struct gcn_error err;
      struct gcn_queue *created = create_queue (device, &err);
      if (created)
        return created;
      GCN_DEBUG ("%s; making do with %u", err.message, queues->count);
      queues->limit = queues->count;
    }
  return !best && queues->count == 1 && has_room (&queues->all[0]) ? &queues->all[0] : best;
}

/* The first word makes a packet valid, so it goes last.  */
void
gcn_packet_publish (hsa_queue_t *queue, uint64_t index, const void *packet, uint32_t first_word)
{
  uint32_t *slot = (uint32_t *)((char *)queue->base_address + (index & (queue->size - 1)) * PACKET_SIZE);
  memcpy (slot + 1, (const uint32_t *)packet + 1, PACKET_SIZE - sizeof *slot);
  __atomic_store_n (slot, first_word, __ATOMIC_RELEASE);
}

static unsigned
write_packet (struct gcn_queue *queue, const void *packet, uint32_t first_word)
{
  gcn_packet_publish (queue->hsa, queue->write_index, packet, first_word);
  return slot_index (queue, queue->write_index++);
}

/* Returns what to add to the dispatch's header.  The barrier bit costs no packet, but waits for everything earlier in
   the queue, so it serves only a stream that is alone there.  */
static uint32_t
order_after (struct gcn_queue *queue, const struct gcn_fence_set *after, bool alone)
{
  hsa_barrier_and_packet_t barrier = { 0 };
  uint32_t barrier_bit = 0;
  unsigned count = 0;
  for (unsigned i = 0; i < after->count; i++)
    if (alone && after->fences[i]->queue == queue)
      barrier_bit = 1U << HSA_PACKET_HEADER_BARRIER;
    else
      barrier.dep_signal[count++] = after->fences[i]->signal;
  if (count > 0)
    write_packet (queue, &barrier, HSA_PACKET_TYPE_BARRIER_AND << HSA_PACKET_HEADER_TYPE);
  return barrier_bit;
}

bool
gcn_queue_submit (struct gcn_device *device, const hsa_kernel_dispatch_packet_t *packet,
                  const struct gcn_fence_set *after, const void *stream, struct gcn_slot *slot)
{
  pthread_mutex_lock (&device->queues.lock);
  struct gcn_queue *queue = choose_queue (device, stream);
  if (queue)
    {
      queue->stream = queue->running++ == 0 || queue->stream == stream ? stream : NULL;
      const uint32_t header = DISPATCH_HEADER | order_after (queue, after, queue->stream != NULL);
      *slot = (struct gcn_slot){ queue, write_packet (queue, packet, header | (uint32_t)packet->setup << 16) };
      queue->busy[slot->index] = true;
      gcn_hsa.queue_store_write_index_screlease (queue->hsa, queue->write_index);
      gcn_hsa.signal_store_screlease (queue->hsa->doorbell_signal, (hsa_signal_value_t)queue->write_index - 1);
    }
  pthread_mutex_unlock (&device->queues.lock);
  return queue != NULL;
}

void
gcn_queue_retire (struct gcn_queues *queues, struct gcn_slot slot)
{
  pthread_mutex_lock (&queues->lock);
  slot.queue->busy[slot.index] = false;
  slot.queue->running--;
  pthread_mutex_unlock (&queues->lock);
}
