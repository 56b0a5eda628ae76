/* plan.h - Choose the blocks to compile together with a hot one.  All of this needs the cache's lock.  */
#pragma once
#include "device/code/cache.h"

enum
{
  PLAN_MAX_STEPS = 2048,
  PLAN_MAX_NEST_DEPTH = 6,
  PLAN_NO_CALLER = -1
};

struct plan
{
  uint32_t compiled, count; /* As step_count and known_count in a region.  */
  struct plan_step
  {
    struct code *code;
    int16_t caller; /* The step that called the function which this one is in, if the region has it.  */
    int16_t next[2];
  } steps[PLAN_MAX_STEPS];
};

/* Follow the paths from HEAD that have run often; or with UNPROFILED, those that may run at all.  */
void plan_region (struct code_cache *cache, struct code *head, bool unprofiled, struct plan *plan);

/* nest-plan.c: plan a nest that starts at HEAD, if there is a loop.  */
bool plan_nest_from (struct code_cache *cache, struct code *head, struct plan *plan);
/* The same for the outermost loop around a wave that is about to run CODE, and whose calls PORT knows.  */
bool plan_nest (struct code_cache *cache, struct code *code, const struct ir_port *port, bool however_short,
                struct plan *plan);

/* serialize.c: PLAN as a region from malloc, or NULL.  With LANES it is for a nest.  Without, it assumes of the
   registers what its head has seen.  */
struct ir_region *plan_serialize (struct code_cache *cache, const struct plan *plan, uint32_t lanes);

/* The stages of a plan.  */

/* Which blocks to take.  */
enum plan_appetite
{
  PLAN_WARM,
  PLAN_UNCOMPILED,
  PLAN_SCALAR, /* Those that have run, and that a nest may be able to hold.  */
  PLAN_LOOKAHEAD
};

/* Returns whether HEAD itself is such a block.  */
bool plan_begin (struct plan *plan, struct code *head, enum plan_appetite appetite);
void plan_grow (struct code_cache *cache, struct plan *plan, enum plan_appetite appetite);
/* If the head is in a loop, drop all else and return true.  */
bool plan_keep_loop (struct plan *plan);
/* Add the steps that are not compiled.  */
void plan_end (struct code_cache *cache, struct plan *plan);
