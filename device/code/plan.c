#include "device/code/plan.h"

enum
{
  /* Going into a larger region by way of the dispatcher costs little, and compiling it again would cost much.  */
  MAX_REPEATED_NODES = 600,
  /* A block that has run less often than this is left to the interpreter.  */
  WARM_RUNS = 8
};

static const struct
{
  uint32_t steps, nodes, call_depth;
} limits[] = {
  [PLAN_WARM] = { 512, 4000, 4 },
  [PLAN_UNCOMPILED] = { 512, 300, 4 },
  [PLAN_SCALAR] = { 1024, 30000, PLAN_MAX_NEST_DEPTH },
  [PLAN_LOOKAHEAD] = { PLAN_MAX_STEPS, 400, PLAN_MAX_NEST_DEPTH },
};

struct planner
{
  struct code_cache *cache;
  struct plan *plan;
  enum plan_appetite appetite;
  int32_t nodes_left;
};

/* A region makes a vector's access whole, where a nest would check each lane.  */
static bool
is_vector_work (const struct ir_block *block, const struct ir_node *node)
{
  return node->op == IR_PUT_VECTOR ? ir_changed_lanes (block->nodes, node) > IR_NEST_FEW_LANES
                                   : node->vector && node->op >= IR_FIRST_EFFECT;
}

/* The vectors of a callee may be no more than its saved registers; the compiler finds out.  */
static bool
may_be_scalar (const struct ir_block *block, bool in_callee)
{
  for (const struct ir_node *node = block->nodes; node < block->nodes + block->node_count; node++)
    if (!ir_nest_admits (node) || (!in_callee && is_vector_work (block, node)))
      return false;
  return block->event == IR_CONTINUE && (block->exit != IR_INDIRECT || block->linkage != IR_LOCAL);
}

/* Waves must come to the head of a nest through the dispatcher.  */
static bool
is_wanted (const struct code *code, enum plan_appetite appetite, bool in_callee)
{
  switch (appetite)
    {
    case PLAN_WARM:
      return code->runs >= WARM_RUNS && code->region_nodes <= MAX_REPEATED_NODES && !code->nests[false];
    case PLAN_UNCOMPILED:
      return !code->native;
    case PLAN_SCALAR:
      return code->first_run && (in_callee || !code->makes_no_nest) && may_be_scalar (code->block, in_callee);
    default:
      return true;
    }
}

static uint32_t
call_depth (const struct plan *plan, int32_t caller)
{
  uint32_t depth = 0;
  for (; caller != PLAN_NO_CALLER; caller = plan->steps[caller].caller)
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

  if (plan->count >= limits[p->appetite].steps || p->nodes_left < 0
      || call_depth (plan, caller) > limits[p->appetite].call_depth)
    return IR_LEAVE;
  const bool profiled = p->appetite == PLAN_WARM || p->appetite == PLAN_SCALAR;
  struct code *code = profiled ? code_find (p->cache, location) : code_get (p->cache, location);
  if (!code || !is_wanted (code, p->appetite, caller != PLAN_NO_CALLER))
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
  const bool looking_ahead = p->appetite == PLAN_LOOKAHEAD;
  const bool pauses = looking_ahead && index >= (int32_t)p->plan->compiled && block->event == IR_BARRIER;
  if ((block->event != IR_CONTINUE && !pauses) || (looking_ahead && block->exit == IR_INDIRECT))
    return;

  if (block->linkage == IR_RETURN && caller != PLAN_NO_CALLER)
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

bool
plan_keep_loop (struct plan *plan)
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
    return false;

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
      if (step->caller != PLAN_NO_CALLER)
        step->caller = moved_to[step->caller];
    }
  return true;
}

bool
plan_begin (struct plan *plan, struct code *head, enum plan_appetite appetite)
{
  plan->steps[0] = (struct plan_step){ head, PLAN_NO_CALLER, { IR_LEAVE, IR_LEAVE } };
  plan->count = 1;
  return is_wanted (head, appetite, false);
}

void
plan_grow (struct code_cache *cache, struct plan *plan, enum plan_appetite appetite)
{
  struct planner p = { cache, plan, appetite, (int32_t)limits[appetite].nodes };
  for (uint32_t i = 0; i < plan->count; i++)
    follow (&p, (int16_t)i);
}

void
plan_end (struct code_cache *cache, struct plan *plan)
{
  plan->compiled = plan->count;
  plan_grow (cache, plan, PLAN_LOOKAHEAD);
}

void
plan_region (struct code_cache *cache, struct code *head, bool unprofiled, struct plan *plan)
{
  const enum plan_appetite appetite = unprofiled ? PLAN_UNCOMPILED : PLAN_WARM;
  plan_begin (plan, head, appetite);
  plan_grow (cache, plan, appetite);
  /* What comes after a loop is colder, and would only delay the result.  */
  if (!unprofiled)
    plan_keep_loop (plan);
  head->region_nodes = 0;
  for (uint32_t i = 0; i < plan->count; i++)
    head->region_nodes += plan->steps[i].code->block->node_count;
  plan_end (cache, plan);
}
