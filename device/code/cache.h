/* cache.h - The lifted blocks of one address space.  Look-ups take no lock; what they return stays valid until the
   caller's grace_leave.  */
#pragma once
#include "device/ir/nest.h"
#include "device/ir/shape.h"
#include "device/lift/lift.h"
#include "device/space/space.h"

#include <pthread.h>
#include <stdatomic.h>

struct code
{
  _Atomic (struct code *) next_in_bucket;
  uint64_t location;
  _Atomic (ir_native *) native;              /* A region that starts here.  */
  _Atomic (const struct ir_nest *) nests[2]; /* Those that start here, with one lane and with several.  */
  struct ir_block *block;
  uint32_t instructions;

  /* The profile.  Updates race and may be lost.  */
  _Atomic uint64_t runs, hot_at, last_target;
  _Atomic uint32_t declines;

  /* Under the cache's lock.  */
  struct ir_shape *seen; /* What the registers had in common each time a region was made from here.  */
  uint32_t region_nodes; /* The size of the region that starts here, compiled or not.  */
  uint64_t first_run;    /* Orders the blocks that have run.  */
  struct code *next_stale;
  bool stale, makes_no_nest;

  uint8_t bytes[]; /* What the block was lifted from.  */
};

enum
{
  CODE_BUCKETS = 1 << 14
};

struct code_cache
{
  const struct gcn_arch *arch;
  struct space *space;
  __typeof__ (lift_block) *lift;
  pthread_mutex_t lock;
  struct ir_builder builder;
  _Atomic (struct code *) buckets[CODE_BUCKETS];
};

struct code_cache *code_cache_create (const struct gcn_arch *arch, struct space *space, __typeof__ (lift_block) *lift);
void code_cache_destroy (struct code_cache *cache);

static inline _Atomic (struct code *) *
code_bucket (struct code_cache *cache, uint64_t location)
{
  return &cache->buckets[(location >> 2) % CODE_BUCKETS];
}

static inline struct code *
code_find (struct code_cache *cache, uint64_t location)
{
  struct code *code = atomic_load_explicit (code_bucket (cache, location), memory_order_acquire);
  while (code && code->location != location)
    code = atomic_load_explicit (&code->next_in_bucket, memory_order_acquire);
  return code;
}

/* The rest need the lock.  */

/* Find or lift the block.  NULL if LOCATION is not mapped or memory ran out.  */
struct code *code_get (struct code_cache *cache, uint64_t location);

/* Remove and mark the blocks whose bytes have changed or gone, and return them as a list for code_free_stale.  */
struct code *code_remove_stale (struct code_cache *cache);
void code_free_stale (void *list);
