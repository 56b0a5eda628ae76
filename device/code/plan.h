/* plan.h - Choose the blocks to compile together with a hot one.  */
#pragma once
#include "device/code/cache.h"

enum
{
  PLAN_MAX_STEPS = 512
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

/* Follow the paths from HEAD that have run often; or with UNPROFILED, those that may run at all.  Needs the lock.  */
void plan_region (struct code_cache *cache, struct code *head, bool unprofiled, struct plan *plan);

/* PLAN as a region from malloc, or NULL.  It assumes of the registers what its head has seen.  */
struct ir_region *plan_serialize (const struct plan *plan);
