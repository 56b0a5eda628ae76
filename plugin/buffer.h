/* buffer.h - Lasting buffers in host memory that the device can reach.  Making one costs driver calls, so they are cut
   from slabs and kept until the device is closed.  Thread-safe.  */
#pragma once
#include "plugin/runtime.h"

#include <pthread.h>

struct gcn_buffer
{
  void *bytes;
  bool used; /* The owner's to set; false in a new buffer.  */
  struct gcn_buffer_pool *pool;
  struct gcn_buffer *next;
};

struct gcn_buffer_pool
{
  hsa_agent_t agent;
  hsa_amd_memory_pool_t source;
  size_t buffer_size;
  pthread_mutex_t lock;
  struct gcn_slab *slabs;
  struct gcn_buffer *idle;
  size_t count;
};

/* Memory from a host pool, mapped for COUNT agents.  */
void *gcn_host_memory_alloc (hsa_amd_memory_pool_t source, size_t size, const hsa_agent_t *agents, uint32_t count,
                             struct gcn_error *err);

void gcn_buffer_pool_init (struct gcn_buffer_pool *pool, hsa_agent_t agent, hsa_amd_memory_pool_t source,
                           size_t buffer_size);
void gcn_buffer_pool_clear (struct gcn_buffer_pool *pool);

struct gcn_buffer *gcn_buffer_take (struct gcn_buffer_pool *pool, struct gcn_error *err);

/* BUFFER may be NULL.  */
void gcn_buffer_release (struct gcn_buffer *buffer);
