#include "device/machine/block.h"

#include "common/ranges.h"
#include "device/machine/window.h"
#include "device/space/grace.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum
{
  HEAP_LIMIT = 128 << 10,
  HUGE_PAGE = 2 << 20,
  REMEMBERED_FREES = 256
};

struct record
{
  struct block block;
  struct window *window;
  void *storage;
  uint64_t storage_size; /* 0 if STORAGE is from the heap.  */
  uint64_t pin_count;
  LIST_ENTRY (record) pins;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records; /* Ranges.  */
static LIST_HEAD (, record) pins;
static struct block freed[REMEMBERED_FREES];
static uint64_t free_count;

static uint64_t
round_up (uint64_t size, uint64_t unit)
{
  return (size + unit - 1) / unit * unit;
}

static bool
has_host_address (const struct block *block)
{
  return block->kind == BLOCK_HOST || (block->owner && block->owner->is_apu);
}

static bool
provide_storage (struct record *record)
{
  struct block *block = &record->block;
  if (block->kind == BLOCK_DEVICE && block->size < HEAP_LIMIT)
    {
      /* Fresh memory reads the same in every run, and never shows the host's old data.  */
      const uint64_t alignment = has_host_address (block) ? BLOCK_PAGE : 64;
      block->host = record->storage = aligned_alloc (alignment, round_up (block->size, alignment));
      return block->host && memset (block->host, 0, block->size);
    }

  /* Staggering keeps the arrays that one loop walks out of each other's cache sets.  */
  static atomic_uint turn;
  const uint64_t stagger = has_host_address (block) ? 0 : turn++ % 8 * (UINT64_C (2) * BLOCK_PAGE + 512);
  const bool huge = block->size >= HUGE_PAGE;
  const uint64_t size = round_up (stagger + block->size, BLOCK_PAGE);
  record->storage_size = size + (huge ? HUGE_PAGE : 0);
  void *pages
      = mmap (NULL, record->storage_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    return false;
  record->storage = pages;
  uint8_t *start = as_pointer (round_up ((uintptr_t)record->storage, huge ? HUGE_PAGE : 1));
  madvise (record->storage, record->storage_size, MADV_DONTFORK);
  if (huge)
    madvise (start, size, MADV_HUGEPAGE);
  block->host = start + stagger;
  return true;
}

static void
release_storage (void *object)
{
  struct record *record = object;
  if (!record->storage_size)
    free (record->storage);
  else if (record->storage)
    munmap (record->storage, record->storage_size);
  free (record);
}

static bool
set_mapped (struct block *block, gpu_set mapped)
{
  const struct mapping mapping = { block->address, block->size, block->host, true };
  for (unsigned i = 0; i < gpu_count; i++)
    {
      const gpu_set bit = gpu_bit (&gpus[i]);
      if (!((block->mapped ^ mapped) & bit))
        continue;
      if (mapped & bit ? !space_map (gpus[i].space, &mapping) : !space_unmap (gpus[i].space, block->address))
        return false;
      block->mapped ^= bit;
    }
  return true;
}

static void
refund (const struct block *block)
{
  if (block->owner)
    block->owner->memory_used -= round_up (block->size, BLOCK_PAGE);
}

/* Undo all but the storage.  */
static void
withdraw (struct record *record)
{
  set_mapped (&record->block, 0);
  refund (&record->block);
  window_leave (record->window);
  if (record->block.kind == BLOCK_PINNED)
    LIST_REMOVE (record, pins);
}

static void
discard (void *record)
{
  withdraw (record);
  release_storage (record);
}

/* On failure, RECORD is released.  */
static uint64_t
enter (struct record *record)
{
  struct block *block = &record->block;
  if (block->kind == BLOCK_PINNED)
    LIST_INSERT_HEAD (&pins, record, pins);
  if (has_host_address (block))
    block->address = (uintptr_t)block->host;
  else
    {
      const uint64_t offset = block->kind == BLOCK_PINNED ? (uintptr_t)block->host % BLOCK_PAGE : 0;
      const uint64_t page = window_take (round_up (offset + block->size, BLOCK_PAGE), &record->window);
      block->address = page ? page + offset : 0;
    }
  if (block->address && gcn_ranges_add (&records, record))
    return block->address;
  discard (record);
  return 0;
}

static void
retire (struct record *record)
{
  gcn_ranges_remove (&records, record);
  withdraw (record);
  freed[free_count++ % REMEMBERED_FREES] = record->block;
}

static bool
charge (struct gpu *gpu, uint64_t size)
{
  uint64_t used = gpu->memory_used;
  while (size <= gpu->memory_size - used)
    if (atomic_compare_exchange_weak (&gpu->memory_used, &used, used + size))
      return true;
  return false;
}

uint64_t
block_allocate (struct gpu *owner, uint64_t size, uint32_t tag)
{
  struct record *record = size && size >> 46 == 0 ? calloc (1, sizeof *record) : NULL;
  if (!record || (owner && !charge (owner, round_up (size, BLOCK_PAGE))))
    {
      free (record);
      return 0;
    }
  record->block = (struct block){ .size = size, .kind = owner ? BLOCK_DEVICE : BLOCK_HOST, .owner = owner, .tag = tag };
  if (!provide_storage (record))
    {
      discard (record);
      return 0;
    }
  pthread_mutex_lock (&lock);
  const uint64_t address = enter (record);
  pthread_mutex_unlock (&lock);
  return address;
}

uint64_t
block_allocate_mapped (struct gpu *owner, uint64_t size, uint32_t tag, gpu_set mapped)
{
  const uint64_t address = block_allocate (owner, size, tag);
  if (!address || block_map (address, mapped))
    return address;
  block_free (address);
  return 0;
}

/* Fault the pages in for writing, as the driver does.  Linux cannot do so before 5.14, and rejects even an empty
   request; there, all memory passes.  */
bool
block_can_pin (const void *host, uint64_t size)
{
  const uint64_t offset = (uintptr_t)host % (uint64_t)getpagesize ();
  void *page = as_pointer ((uintptr_t)host - offset);
  return madvise (page, offset + size, MADV_POPULATE_WRITE) == 0 || madvise (page, 0, MADV_POPULATE_WRITE) != 0;
}

static struct record *
pin_at (const void *host, uint64_t size)
{
  struct record *record = LIST_FIRST (&pins);
  while (record && (record->block.host != host || (size && record->block.size != size)))
    record = LIST_NEXT (record, pins);
  return record;
}

uint64_t
block_pin (void *host, uint64_t size, uint32_t tag)
{
  if (!size || size >> 46 || !block_can_pin (host, size))
    return 0;
  uint64_t address = 0;
  pthread_mutex_lock (&lock);
  struct record *record = pin_at (host, size);
  if (record)
    {
      record->pin_count++;
      address = record->block.address;
    }
  else if ((record = malloc (sizeof *record)))
    {
      *record = (struct record){ .block = { .size = size, .host = host, .kind = BLOCK_PINNED, .tag = tag },
                                 .pin_count = 1 };
      address = enter (record);
    }
  pthread_mutex_unlock (&lock);
  return address;
}

/* Copy RECORD's block, if there is one, and let go of the lock.  */
static bool
answer (const struct record *record, struct block *found)
{
  if (record)
    *found = record->block;
  pthread_mutex_unlock (&lock);
  return record != NULL;
}

bool
block_find (uint64_t address, struct block *found)
{
  pthread_mutex_lock (&lock);
  return answer (gcn_ranges_find (&records, address), found);
}

bool
block_map (uint64_t address, gpu_set mapped)
{
  pthread_mutex_lock (&lock);
  struct record *record = gcn_ranges_find (&records, address);
  const bool done = record && set_mapped (&record->block, mapped | (record->pin_count ? record->block.mapped : 0));
  pthread_mutex_unlock (&lock);
  return done;
}

bool
block_set_user_data (uint64_t address, void *user_data)
{
  pthread_mutex_lock (&lock);
  struct record *record = gcn_ranges_find (&records, address);
  if (record)
    record->block.user_data = user_data;
  pthread_mutex_unlock (&lock);
  return record != NULL;
}

bool
block_free (uint64_t address)
{
  pthread_mutex_lock (&lock);
  struct record *record = gcn_ranges_find (&records, address);
  const bool found = record && record->block.address == address;
  if (found)
    retire (record);
  pthread_mutex_unlock (&lock);
  if (!found)
    return false;
  /* A kernel may run for a long time yet, and needs only that the addresses stay valid.  */
  if (record->storage_size)
    madvise (record->storage, record->storage_size, MADV_DONTNEED);
  grace_defer (release_storage, record);
  return true;
}

void
block_free_all (void)
{
  pthread_mutex_lock (&lock);
  tdestroy (records, discard);
  windows_stop ();
  records = NULL;
  free_count = 0;
  pthread_mutex_unlock (&lock);
}

bool
block_find_pin (const void *host, uint64_t size, struct block *found)
{
  pthread_mutex_lock (&lock);
  return answer (pin_at (host, size), found);
}

bool
block_unpin (const void *host)
{
  pthread_mutex_lock (&lock);
  struct record *record = pin_at (host, 0);
  const bool found = record;
  if (found && --record->pin_count == 0)
    {
      retire (record);
      free (record);
    }
  pthread_mutex_unlock (&lock);
  return found;
}

bool
block_find_pinned (const void *host, struct block *found)
{
  pthread_mutex_lock (&lock);
  const struct record *record = LIST_FIRST (&pins);
  while (record && (uintptr_t)host - (uintptr_t)record->block.host >= record->block.size)
    record = LIST_NEXT (record, pins);
  return answer (record, found);
}

bool
block_find_freed (uint64_t address, struct block *found)
{
  bool known = false;
  pthread_mutex_lock (&lock);
  for (uint64_t age = 1; !known && age <= free_count && age <= REMEMBERED_FREES; age++)
    {
      *found = freed[(free_count - age) % REMEMBERED_FREES];
      known = block_holds (found, address, 1);
    }
  pthread_mutex_unlock (&lock);
  return known;
}
