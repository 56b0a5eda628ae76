/* memory.h - Device memory, with a bounded cache of freed blocks.  Thread-safe.  */
#pragma once
#include "plugin/runtime.h"

#include <pthread.h>
#include <sys/queue.h>

struct gcn_device;

struct gcn_memory
{
  hsa_amd_memory_pool_t pool;
  size_t size;
  pthread_mutex_t lock;
  void *blocks;                                   /* The ranges of all blocks, cached or not.  */
  TAILQ_HEAD (gcn_block_list, gcn_block) cache;   /* The most recently freed first.  */
  size_t used_bytes, cached_bytes, cached_blocks; /* Disjoint.  */
  _Atomic uint64_t clock;                         /* Counts allocations.  */
};

/* What is known of one block.  */
struct gcn_block_info
{
  uintptr_t start;
  size_t size;         /* As asked for.  */
  const char *purpose; /* NULL once freed.  */
  uint64_t born;       /* The clock just after its allocation.  */
};

void gcn_memory_init (struct gcn_memory *memory);

/* Give back every block, in use or not.  */
void gcn_memory_clear (struct gcn_memory *memory);

/* PURPOSE is a lasting phrase for messages, such as "the heap".  */
void *gcn_memory_alloc (struct gcn_device *device, size_t size, const char *purpose, struct gcn_error *err);

/* False unless ADDRESS is the start of a block in use.  SIZE, if not NULL, receives the block's size.  */
bool gcn_memory_free (struct gcn_memory *memory, void *address, size_t *size);

/* Give the cached blocks back, since something else needs the room.  False if there were none.  */
bool gcn_memory_trim (struct gcn_memory *memory);

/* Whether little would be left after SIZE more bytes.  It makes no call of the runtime.  */
bool gcn_memory_is_tight (struct gcn_memory *memory, size_t size);

size_t gcn_memory_available (struct gcn_device *device);

/* Describe the block that holds ADDRESS, or the one nearest to it.  False if there is none.  */
bool gcn_memory_find (struct gcn_memory *memory, const void *address, struct gcn_block_info *info);
bool gcn_memory_nearest (struct gcn_memory *memory, uintptr_t address, struct gcn_block_info *info);

/* How far ADDRESS lies before the start of BLOCK or past its end.  */
uintptr_t gcn_block_distance (const struct gcn_block_info *block, uintptr_t address);
