/* tier.h - Decide when code is compiled, have it compiled, and install the result.  */
#pragma once
#include "common/error.h"
#include "device/code/cache.h"

enum tier_engine
{
  TIER_INTERP,
  TIER_JIT,    /* Compile everything before it runs.  */
  TIER_TIERED, /* Interpret, and compile hot code in the background.  */
  TIER_NESTS,  /* Interpret, and make a nest of each loop as soon as it is seen.  */
  TIER_COUNT   /* Interpret, and count instructions.  */
};

struct tier;

struct tier *tier_create (struct code_cache *cache, enum tier_engine engine, struct gcn_error *err);
void tier_destroy (struct tier *tier);

/* Count a run of CODE in the interpreter; false if this one was not sampled.  DICE is the thread's own.  */
static inline bool
tier_count (struct code *code, uint32_t *dice)
{
  enum
  {
    COUNTED_EXACTLY = 256,
    SAMPLE_BITS = 5
  };
  /* Sampling keeps threads from fighting over the counters' cache line.  */
  uint64_t runs = atomic_load_explicit (&code->runs, memory_order_relaxed);
  *dice = *dice * 1664525 + 1013904223;
  if (runs >= COUNTED_EXACTLY && *dice >> (32 - SAMPLE_BITS) != 0)
    return false;
  runs += runs < COUNTED_EXACTLY ? 1 : 1 << SAMPLE_BITS;
  atomic_store_explicit (&code->runs, runs, memory_order_relaxed);
  return true;
}

/* Whether it is time to call tier_heated.  */
static inline bool
tier_is_hot (const struct code *code)
{
  return atomic_load_explicit (&code->runs, memory_order_relaxed)
         >= atomic_load_explicit (&code->hot_at, memory_order_relaxed);
}

/* In these, STATE is that of a wave that is about to run CODE.  */
void tier_heated (struct tier *tier, struct code *code, const struct ir_state *state, const struct ir_port *port);
void tier_declined (struct tier *tier, struct code *code, const struct ir_state *state);
bool tier_compile_now (struct tier *tier, struct code *code, const struct ir_state *state, struct gcn_error *err);

/* Have a nest with LANES made from CODE, unless one as complete exists.  With the PORT of a wave that is there, it may
   start further out.  */
void tier_want_nest (struct tier *tier, struct code *code, const struct ir_port *port, uint32_t lanes);

/* Forget the blocks whose bytes have changed, and the regions that hold them.  */
void tier_code_changed (struct tier *tier);
