#include "plugin/memory.h"
#include "common/ranges.h"

#include "plugin/device.h"
#include "plugin/report.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#define MAX_CACHED_BLOCKS 1024
#define MAX_DEFAULT_CACHE ((size_t)1 << 30)

/* Below this the runtime carves blocks from its own cache, so a miss in ours is cheap.  Such blocks are reused only for
   their exact size, which lets a runtime that checks bounds see the true ones.  */
#define LARGE_BLOCK ((size_t)1 << 20)

/* HSA_AMD_AGENT_INFO_MEMORY_AVAIL, which ROCm 5.2 lacks.  */
#define AGENT_INFO_MEMORY_AVAILABLE 0xA015

struct gcn_block
{
  uint64_t address, capacity;
  struct gcn_block_info info;
  TAILQ_ENTRY (gcn_block) link;
};

static void
destroy_block (void *data)
{
  struct gcn_block *block = data;
  gcn_hsa.amd_memory_pool_free ((void *)block->info.start);
  free (block);
}

static void
uncache (struct gcn_memory *memory, struct gcn_block *block)
{
  TAILQ_REMOVE (&memory->cache, block, link);
  memory->cached_bytes -= block->capacity;
  memory->cached_blocks--;
}

static void
evict (struct gcn_memory *memory, struct gcn_block *block)
{
  uncache (memory, block);
  gcn_ranges_remove (&memory->blocks, block);
  destroy_block (block);
}

static bool
shrink_cache (struct gcn_memory *memory, size_t limit)
{
  const size_t before = memory->cached_blocks;
  while (memory->cached_bytes > limit || memory->cached_blocks > MAX_CACHED_BLOCKS)
    evict (memory, TAILQ_LAST (&memory->cache, gcn_block_list));
  return memory->cached_blocks < before;
}

static struct gcn_block *
take_cached (struct gcn_memory *memory, size_t size)
{
  const size_t slack = size < LARGE_BLOCK ? 0 : size / 8;
  struct gcn_block *block;
  TAILQ_FOREACH (block, &memory->cache, link)
  if (block->capacity >= size && block->capacity - size <= slack)
    {
      uncache (memory, block);
      return block;
    }
  return NULL;
}

static struct gcn_block *
create_block (struct gcn_memory *memory, size_t size)
{
  void *address;
  if (size > memory->size)
    return NULL;
  while (gcn_hsa.amd_memory_pool_allocate (memory->pool, size, 0, &address) != HSA_STATUS_SUCCESS)
    if (!shrink_cache (memory, 0))
      return NULL;
  struct gcn_block *block = gcn_new (sizeof *block);
  block->address = block->info.start = (uintptr_t)address;
  block->capacity = size;
  if (gcn_ranges_add (&memory->blocks, block))
    return block;
  destroy_block (block);
  return NULL;
}

void
gcn_memory_init (struct gcn_memory *memory)
{
  pthread_mutex_init (&memory->lock, NULL);
  TAILQ_INIT (&memory->cache);
}

void
gcn_memory_clear (struct gcn_memory *memory)
{
  pthread_mutex_lock (&memory->lock);
  shrink_cache (memory, 0);
  tdestroy (memory->blocks, destroy_block);
  memory->blocks = NULL;
  memory->used_bytes = 0;
  pthread_mutex_unlock (&memory->lock);
}

void *
gcn_memory_alloc (struct gcn_device *device, size_t size, const char *purpose, struct gcn_error *err)
{
  struct gcn_memory *memory = &device->memory;
  const size_t needed = MAX (size, 1);
  void *address = NULL;
  pthread_mutex_lock (&memory->lock);
  struct gcn_block *block = take_cached (memory, needed);
  if (!block)
    block = create_block (memory, needed);
  if (block)
    {
      block->info.size = size;
      block->info.purpose = purpose;
      block->info.born = ++memory->clock;
      memory->used_bytes += block->capacity;
      address = (void *)block->info.start;
    }
  else
    gcn_fail (err, "device %d is out of memory: no room for %zu bytes of %s; this program holds %zu of its %zu bytes",
              device->number, size, purpose, memory->used_bytes, memory->size);
  pthread_mutex_unlock (&memory->lock);
  return address;
}

bool
gcn_memory_free (struct gcn_memory *memory, void *address, size_t *size)
{
  const size_t limit
      = gcn_options.cache_size != GCN_UNSET ? gcn_options.cache_size : MIN (memory->size / 8, MAX_DEFAULT_CACHE);
  pthread_mutex_lock (&memory->lock);
  struct gcn_block *block = gcn_ranges_find (&memory->blocks, (uintptr_t)address);
  const bool valid = block && block->info.start == (uintptr_t)address && block->info.purpose;
  if (valid)
    {
      if (size)
        *size = block->info.size;
      block->info.purpose = NULL;
      memory->used_bytes -= block->capacity;
      TAILQ_INSERT_HEAD (&memory->cache, block, link);
      memory->cached_bytes += block->capacity;
      memory->cached_blocks++;
      if (block->capacity > limit)
        evict (memory, block);
      shrink_cache (memory, limit);
    }
  pthread_mutex_unlock (&memory->lock);
  return valid;
}

bool
gcn_memory_trim (struct gcn_memory *memory)
{
  pthread_mutex_lock (&memory->lock);
  const bool trimmed = shrink_cache (memory, 0);
  pthread_mutex_unlock (&memory->lock);
  return trimmed;
}

bool
gcn_memory_is_tight (struct gcn_memory *memory, size_t size)
{
  pthread_mutex_lock (&memory->lock);
  const bool tight = memory->used_bytes + size > memory->size - memory->size / 4;
  pthread_mutex_unlock (&memory->lock);
  return tight;
}

/* An older runtime cannot say what other processes hold.  */
size_t
gcn_memory_available (struct gcn_device *device)
{
  struct gcn_memory *memory = &device->memory;
  uint64_t available;
  pthread_mutex_lock (&memory->lock);
  if (gcn_hsa.agent_get_info (device->agent, (hsa_agent_info_t)AGENT_INFO_MEMORY_AVAILABLE, &available)
      == HSA_STATUS_SUCCESS)
    available += memory->cached_bytes;
  else
    available = memory->size - MIN (memory->used_bytes, memory->size);
  pthread_mutex_unlock (&memory->lock);
  return MIN (available, memory->size);
}

bool
gcn_memory_find (struct gcn_memory *memory, const void *address, struct gcn_block_info *info)
{
  pthread_mutex_lock (&memory->lock);
  const struct gcn_block *block = gcn_ranges_find (&memory->blocks, (uintptr_t)address);
  if (block)
    *info = block->info;
  pthread_mutex_unlock (&memory->lock);
  return block != NULL;
}

uintptr_t
gcn_block_distance (const struct gcn_block_info *block, uintptr_t address)
{
  return address < block->start ? block->start - address : address - MIN (address, block->start + block->size);
}

bool
gcn_memory_nearest (struct gcn_memory *memory, uintptr_t address, struct gcn_block_info *info)
{
  pthread_mutex_lock (&memory->lock);
  const struct gcn_block *block = gcn_ranges_nearest (&memory->blocks, address);
  if (block)
    *info = block->info;
  pthread_mutex_unlock (&memory->lock);
  return block != NULL;
}
