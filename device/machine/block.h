/* block.h - Memory that GPUs can be given access to.  Every function is thread-safe.  */
#pragma once
#include "device/machine/gpu.h"

enum
{
  BLOCK_PAGE = 4096
};

enum block_kind
{
  BLOCK_DEVICE, /* The CPU faults on its address, unless the owner is an APU.  */
  BLOCK_HOST,   /* Has the same address for the CPU and for GPUs.  */
  BLOCK_PINNED  /* The program's own memory, under a second address on which the CPU faults.  */
};

struct block
{
  uint64_t address, size;
  uint8_t *host;
  enum block_kind kind;
  struct gpu *owner; /* Of device memory.  */
  gpu_set mapped;
  uint32_t tag; /* The front door's own.  */
  void *user_data;
};

/* Each gives the address of a block that no GPU can reach yet, or 0 on failure.  With no OWNER, host memory is
   allocated, and is zeroed.  Pinning fails unless the memory is writable; pinning the same range again gives the
   same block, which then takes one more block_unpin.  */
uint64_t block_allocate (struct gpu *owner, uint64_t size, uint32_t tag);
uint64_t block_pin (void *host, uint64_t size, uint32_t tag);
bool block_can_pin (const void *host, uint64_t size);

/* Allocate, and map for MAPPED.  */
uint64_t block_allocate_mapped (struct gpu *owner, uint64_t size, uint32_t tag, gpu_set mapped);

/* These take any address within a block, and fail if there is none.  */
bool block_find (uint64_t address, struct block *found);
bool block_map (uint64_t address, gpu_set mapped); /* Replaces the earlier set, or adds to that of pinned memory.  */
bool block_set_user_data (uint64_t address, void *user_data);

/* Free the block that starts at ADDRESS.  */
bool block_free (uint64_t address);
void block_free_all (void);

/* The newest pinned block that starts at HOST, and has SIZE bytes unless that is 0.  */
bool block_find_pin (const void *host, uint64_t size, struct block *found);
bool block_unpin (const void *host);

/* The newest pinned block that holds HOST.  */
bool block_find_pinned (const void *host, struct block *found);

/* For fault reports: a block that held ADDRESS and was freed lately.  */
bool block_find_freed (uint64_t address, struct block *found);

static inline bool
block_holds (const struct block *block, uint64_t address, uint64_t size)
{
  return address >= block->address && size <= block->size && address - block->address <= block->size - size;
}

static inline void *
as_pointer (uint64_t address)
{
  return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): HSA passes pointers as integers.  */
}
