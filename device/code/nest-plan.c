/* nest-plan.c - Find the outermost loop of scalar code around a wave.  */
#include "device/code/plan.h"

#include <sys/param.h>

enum
{
  /* In nodes.  Entering a nest costs about as much as running a few hundred.  */
  WORTH_ENTERING = 2000
};

/* The loop that is entered at START, or holds it, as far as a nest can take it.  */
static bool
find_loop (struct code_cache *cache, struct code *start, struct plan *plan)
{
  if (!start || !plan_begin (plan, start, PLAN_SCALAR))
    return false;
  plan_grow (cache, plan, PLAN_SCALAR);
  return plan_keep_loop (plan);
}

/* The block of the loop that ran first is its way in.  */
static struct code *
head_of (const struct plan *plan)
{
  struct code *head = plan->steps[0].code;
  for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++)
    if (step->caller == PLAN_NO_CALLER && step->code->first_run < head->first_run)
      head = step->code;
  return head;
}

static bool
runs_long (struct code_cache *cache, const struct plan *plan)
{
  uint64_t work = 0, entries = 0;
  for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++)
    {
      const struct ir_block *block = step->code->block;
      work += step->code->runs * block->node_count;
      for (size_t side = 0; step->caller == PLAN_NO_CALLER && block->exit == IR_BRANCH && side < 2; side++)
        {
          const struct code *out = code_find (cache, ir_location_address (step->code->location) + block->target[side]);
          if (step->next[side] == IR_LEAVE && out)
            entries = MAX (entries, MIN (out->runs, step->code->runs));
        }
    }
  return work >= entries * WORTH_ENTERING;
}

/* The variant that a call returns with is the callee's choice.  */
static struct code *
after_call (struct code_cache *cache, uint64_t return_address)
{
  struct code *likeliest = NULL;
  for (uint64_t variant = 0; variant <= IR_VARIANT_MASK; variant++)
    {
      struct code *code = code_find (cache, return_address + variant);
      if (code && (!likeliest || code->runs > likeliest->runs))
        likeliest = code;
    }
  return likeliest;
}

bool
plan_nest_from (struct code_cache *cache, struct code *head, struct plan *plan)
{
  if (!find_loop (cache, head, plan))
    return false;
  plan_end (cache, plan);
  return true;
}

bool
plan_nest (struct code_cache *cache, struct code *code, const struct ir_port *port, bool however_short,
           struct plan *plan)
{
  const uint32_t depth = MIN (port->call_depth, IR_MAX_CALLS);
  for (uint32_t level = depth - MIN (depth, PLAN_MAX_NEST_DEPTH); level <= depth; level++)
    if (find_loop (cache, level < depth ? after_call (cache, port->calls[level]) : code, plan)
        && find_loop (cache, head_of (plan), plan) && (however_short || runs_long (cache, plan)))
      {
        plan_end (cache, plan);
        return true;
      }
  return false;
}
