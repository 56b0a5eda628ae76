#include "plugin/buffer.h"

#include "plugin/report.h"

#include <stdlib.h>
#include <sys/param.h>

#define PAGE 4096
#define MIN_SLAB ((size_t)64 << 10)
#define MAX_SLAB ((size_t)32 << 20)

/* Growing eightfold reaches any steady state in a few steps.  */
#define GROWTH 8

struct gcn_slab
{
  char *bytes;
  struct gcn_slab *next;
  struct gcn_buffer buffers[];
};

void *
gcn_host_memory_alloc (hsa_amd_memory_pool_t source, size_t size, const hsa_agent_t *agents, uint32_t count,
                       struct gcn_error *err)
{
  void *bytes;
  if (!gcn_hsa_ok (gcn_hsa.amd_memory_pool_allocate (source, size, 0, &bytes), "allocate pinned host memory", err))
    return NULL;
  if (gcn_hsa_ok (gcn_hsa.amd_agents_allow_access (count, agents, NULL, bytes), "map host memory for the device", err))
    return bytes;
  gcn_hsa.amd_memory_pool_free (bytes);
  return NULL;
}

static bool
add_slab (struct gcn_buffer_pool *pool, size_t count, struct gcn_error *err)
{
  char *bytes = gcn_host_memory_alloc (pool->source, count * pool->buffer_size, &pool->agent, 1, err);
  if (!bytes)
    return false;
  struct gcn_slab *slab = gcn_new (sizeof *slab + count * sizeof *slab->buffers);
  slab->bytes = bytes;
  slab->next = pool->slabs;
  pool->slabs = slab;
  pool->count += count;
  for (size_t i = count; i-- > 0;)
    {
      slab->buffers[i] = (struct gcn_buffer){ slab->bytes + i * pool->buffer_size, false, pool, pool->idle };
      pool->idle = &slab->buffers[i];
    }
  return true;
}

static bool
grow (struct gcn_buffer_pool *pool, struct gcn_error *err)
{
  const size_t least = MAX (MIN_SLAB / pool->buffer_size, 2);
  const size_t count = MAX (least, MIN ((GROWTH - 1) * pool->count, MAX_SLAB / pool->buffer_size));
  return add_slab (pool, count, err) || add_slab (pool, 1, err);
}

void
gcn_buffer_pool_init (struct gcn_buffer_pool *pool, hsa_agent_t agent, hsa_amd_memory_pool_t source, size_t buffer_size)
{
  *pool = (struct gcn_buffer_pool){ .agent = agent, .source = source, .buffer_size = roundup (buffer_size, PAGE) };
  pthread_mutex_init (&pool->lock, NULL);
}

void
gcn_buffer_pool_clear (struct gcn_buffer_pool *pool)
{
  pthread_mutex_lock (&pool->lock);
  while (pool->slabs)
    {
      struct gcn_slab *slab = pool->slabs;
      pool->slabs = slab->next;
      gcn_hsa.amd_memory_pool_free (slab->bytes);
      free (slab);
    }
  pool->idle = NULL;
  pool->count = 0;
  pthread_mutex_unlock (&pool->lock);
}

struct gcn_buffer *
gcn_buffer_take (struct gcn_buffer_pool *pool, struct gcn_error *err)
{
  pthread_mutex_lock (&pool->lock);
  struct gcn_buffer *buffer = pool->idle || grow (pool, err) ? pool->idle : NULL;
  if (buffer)
    pool->idle = buffer->next;
  pthread_mutex_unlock (&pool->lock);
  return buffer;
}

void
gcn_buffer_release (struct gcn_buffer *buffer)
{
  if (!buffer)
    return;
  struct gcn_buffer_pool *pool = buffer->pool;
  pthread_mutex_lock (&pool->lock);
  buffer->next = pool->idle;
  pool->idle = buffer;
  pthread_mutex_unlock (&pool->lock);
}
