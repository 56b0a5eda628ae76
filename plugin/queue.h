/* queue.h - A device's few hardware queues.  The first is for launches that block their caller; async streams share the
   others, which are made as they are needed.  Thread-safe.  */
#pragma once
#include "plugin/fence.h"
#include "plugin/options.h"

struct gcn_device;

#define GCN_QUEUE_SLOTS 1024

/* Copy engines and the host lie outside the shaders' caches, so every kernel fences at system scope.  */
#define GCN_SYSTEM_FENCES                                                                                              \
  (HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE                                                   \
   | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

struct gcn_queue
{
  hsa_queue_t *hsa;
  uint64_t write_index;
  unsigned running;           /* Dispatches that are not yet retired.  */
  const void *stream;         /* The one that they all belong to, or NULL.  */
  bool busy[GCN_QUEUE_SLOTS]; /* A kernel reads its own packet, long after the read index has passed it.  */
};

struct gcn_queues
{
  pthread_mutex_t lock;
  unsigned count, limit;
  struct gcn_queue all[1 + GCN_MAX_QUEUES];
};

/* Where a dispatch packet lies.  */
struct gcn_slot
{
  struct gcn_queue *queue;
  unsigned index;
};

void gcn_queues_init (struct gcn_queues *queues);
bool gcn_queues_open (struct gcn_device *device, struct gcn_error *err);
void gcn_queues_close (struct gcn_queues *queues);

/* Publish PACKET, which lacks only its header, to run once all of AFTER is done.  STREAM identifies the stream, or is
   NULL.  False if every queue is full.  */
bool gcn_queue_submit (struct gcn_device *device, const hsa_kernel_dispatch_packet_t *packet,
                       const struct gcn_fence_set *after, const void *stream, struct gcn_slot *slot);

/* The kernel in SLOT has finished.  */
void gcn_queue_retire (struct gcn_queues *queues, struct gcn_slot slot);

/* For a queue that is not one of those: make it, and fill its reserved slot INDEX with all but PACKET's first word.  */
hsa_queue_t *gcn_queue_create_hsa (struct gcn_device *device, struct gcn_error *err);
void gcn_packet_publish (hsa_queue_t *queue, uint64_t index, const void *packet, uint32_t first_word);
