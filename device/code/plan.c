#include "device/code/plan.h"

#include <stdlib.h>
#include <string.h>

enum
{
  NO_CALLER = -1,
  MAX_CALL_DEPTH = 4,
  MAX_NODES = 4000,
  MAX_UNPROFILED_NODES = 300,
  MAX_LOOKAHEAD_NODES = 400,
  /* Going into a larger region by way of the dispatcher costs little, and compiling it again would cost much.  */
  MAX_REPEATED_NODES = 600,
  /* A block that has run less often than this is left to the interpreter.  */
  WARM_RUNS = 8
};

/* Which blocks to take.  */
enum appetite
{
  WARM,
  UNCOMPILED,
  ANY
};

struct planner
{
  struct code_cache *cache;
  struct plan *plan;
  enum appetite appetite;
  int32_t nodes_left;
};

static uint32_t
call_depth (const struct plan *plan, int32_t caller)
{
  uint32_t depth = 0;
  for (; caller != NO_CALLER; caller = plan->steps[caller].caller)
    depth++;
  return depth;
}

static int16_t
step_for (struct planner *p, uint64_t location, int16_t caller)
{
  struct plan *plan = p->plan;
  for (uint32_t i = 0; i < plan->count; i++)
    if (plan->steps[i].code->location == location && plan->steps[i].caller == caller)
      return (int16_t)i;

  if (plan->count == PLAN_MAX_STEPS || p->nodes_left < 0 || call_depth (plan, caller) > MAX_CALL_DEPTH)
    return IR_LEAVE;
  struct code *code = p->appetite == WARM ? code_find (p->cache, location) : code_get (p->cache, location);
  if (!code || (p->appetite == WARM && (code->runs < WARM_RUNS || code->region_nodes > MAX_REPEATED_NODES))
      || (p->appetite == UNCOMPILED && code->native))
    return IR_LEAVE;
  p->nodes_left -= code->block->node_count;
  plan->steps[plan->count] = (struct plan_step){ code, caller, { IR_LEAVE, IR_LEAVE } };
  return (int16_t)plan->count++;
}

static void
follow (struct planner *p, int16_t index)
{
  struct plan_step *step = &p->plan->steps[index];
  const struct ir_block *block = step->code->block;
  const uint64_t address = ir_location_address (step->code->location);
  const int16_t caller = (int16_t)(block->linkage == IR_CALL ? index : step->caller);
  if (block->event != IR_CONTINUE || (p->appetite == ANY && block->exit == IR_INDIRECT))
    return;

  if (block->linkage == IR_RETURN && caller != NO_CALLER)
    {
      const struct plan_step *call = &p->plan->steps[caller];
      const uint64_t after_call = ir_location_address (call->code->location) + call->code->block->code_size;
      step->next[0] = step_for (p, after_call + (block->target[0] & IR_VARIANT_MASK), call->caller);
    }
  else if (block->exit == IR_INDIRECT && block->linkage != IR_RETURN)
    step->next[0] = step_for (p, step->code->last_target, caller);
  else if (block->exit != IR_INDIRECT)
    for (size_t k = 0; k < (block->exit == IR_BRANCH ? 2 : 1); k++)
      step->next[k] = step_for (p, address + block->target[k], caller);
}

/* If the head is in a loop, drop what comes after the loop.  It is colder, and would only delay the result.  */
static void
keep_loop (struct plan *plan)
{
  bool in_loop[PLAN_MAX_STEPS] = { false };
  for (bool grew = true; grew;)
    {
      grew = false;
      for (uint32_t i = plan->count; i-- > 0;)
        for (size_t k = 0; k < 2; k++)
          {
            const int32_t next = plan->steps[i].next[k];
            if (!in_loop[i] && next != IR_LEAVE && (next == 0 || in_loop[next]))
              grew = in_loop[i] = true;
          }
    }
  if (!in_loop[0])
    return;

  int16_t moved_to[PLAN_MAX_STEPS];
  uint32_t kept = 0;
  for (uint32_t i = 0; i < plan->count; i++)
    {
      moved_to[i] = (int16_t)(in_loop[i] ? (int32_t)kept : IR_LEAVE);
      if (in_loop[i])
        plan->steps[kept++] = plan->steps[i];
    }
  plan->count = kept;
  for (uint32_t i = 0; i < kept; i++)
    {
      struct plan_step *step = &plan->steps[i];
      for (size_t k = 0; k < 2; k++)
        if (step->next[k] != IR_LEAVE)
          step->next[k] = moved_to[step->next[k]];
      if (step->caller != NO_CALLER)
        step->caller = moved_to[step->caller];
    }
}

static void
grow (struct code_cache *cache, struct plan *plan, enum appetite appetite, int32_t nodes)
{
  struct planner p = { cache, plan, appetite, nodes };
  for (uint32_t i = 0; i < plan->count; i++)
    follow (&p, (int16_t)i);
}

void
plan_region (struct code_cache *cache, struct code *head, bool unprofiled, struct plan *plan)
{
  plan->steps[0] = (struct plan_step){ head, NO_CALLER, { IR_LEAVE, IR_LEAVE } };
  plan->count = 1;
  grow (cache, plan, unprofiled ? UNCOMPILED : WARM, unprofiled ? MAX_UNPROFILED_NODES : MAX_NODES);
  if (!unprofiled)
    keep_loop (plan);
  plan->compiled = plan->count;
  head->region_nodes = 0;
  for (uint32_t i = 0; i < plan->count; i++)
    head->region_nodes += plan->steps[i].code->block->node_count;
  grow (cache, plan, ANY, MAX_LOOKAHEAD_NODES);
}

struct ir_region *
plan_serialize (const struct plan *plan)
{
  const size_t header_size = sizeof (struct ir_region) + plan->count * sizeof (struct ir_step);
  size_t size = header_size;
  for (uint32_t i = 0; i < plan->count; i++)
    size += ir_block_size (plan->steps[i].code->block);
  struct ir_region *region = malloc (size);
  if (!region)
    return NULL;

  const struct code *head = plan->steps[0].code;
  region->size = header_size;
  region->step_count = plan->compiled;
  region->known_count = plan->count;
  memcpy (region->assumed, head->seen, sizeof region->assumed);
  for (uint32_t i = 0; i < plan->count; i++)
    {
      const struct plan_step *step = &plan->steps[i];
      region->steps[i]
          = (struct ir_step){ .location = (int64_t)(step->code->location - ir_location_address (head->location)),
                              .block = region->size,
                              .next = { step->next[0], step->next[1] } };
      memcpy ((uint8_t *)region + region->size, step->code->block, ir_block_size (step->code->block));
      region->size += ir_block_size (step->code->block);
    }
  ir_keep_address_shapes (region);
  return region;
}
