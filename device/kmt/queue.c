/* queue.c - Create, suspend and destroy queues of both kinds.  A queue's identifier is its place in a table.  */
#include "device/kmt/thunk.h"

#include <stdlib.h>

enum
{
  MAX_QUEUES = 1024
};

static struct channel *_Atomic queues[MAX_QUEUES];

static void
destroy (struct channel *queue)
{
  if (queue)
    scheduler_remove (queue);
  free (queue);
}

HSAKMT_STATUS
hsaKmtCreateQueue (HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32 percentage, HSA_QUEUE_PRIORITY priority, void *ring,
                   HSAuint64 size, HsaEvent *event, HsaQueueResource *resource)
{
  (void)priority, (void)event;
  struct gpu *gpu = gpu_of_node (node);
  REQUIRE (gpu && percentage && ring && size && (size & (size - 1)) == 0 && resource);
  /* Unless told to, ROCr leaves the older DMA engines of gfx8 alone; and when refused, it copies with kernels.  */
  if (type != HSA_QUEUE_COMPUTE_AQL && (type != HSA_QUEUE_SDMA || gpu->arch->generation == GCN_GFX8))
    return HSAKMT_STATUS_NOT_SUPPORTED;
  struct channel *queue
      = type == HSA_QUEUE_SDMA ? sdma_queue_create (gpu, ring, size, resource) : compute_queue_create (gpu, resource);
  for (resource->QueueId = 0; queue && resource->QueueId < MAX_QUEUES; resource->QueueId++)
    if (atomic_compare_exchange_strong (&queues[resource->QueueId], &(struct channel *){ NULL }, queue))
      return HSAKMT_STATUS_SUCCESS;
  destroy (queue);
  return HSAKMT_STATUS_OUT_OF_RESOURCES;
}

/* ROCr calls this to set a priority, and to suspend a queue for good after an error.  */
HSAKMT_STATUS
hsaKmtUpdateQueue (HSA_QUEUEID id, HSAuint32 percentage, HSA_QUEUE_PRIORITY priority, void *ring, HSAuint64 size,
                   HsaEvent *event)
{
  (void)priority, (void)ring, (void)size, (void)event;
  REQUIRE (id < MAX_QUEUES && queues[id]);
  if (percentage == 0)
    channel_halt (queues[id]);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtDestroyQueue (HSA_QUEUEID id)
{
  REQUIRE (id < MAX_QUEUES && queues[id]);
  destroy (atomic_exchange (&queues[id], NULL));
  return HSAKMT_STATUS_SUCCESS;
}

void
queues_stop (void)
{
  for (size_t i = 0; i < MAX_QUEUES; i++)
    destroy (atomic_exchange (&queues[i], NULL));
}
