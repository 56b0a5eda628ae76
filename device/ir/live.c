#include "device/ir/live.h"

#include <string.h>

static uint32_t
bit_of_word (uint32_t word)
{
  if (word >= IR_FIRST_SCALAR_WORD)
    return IR_LIVE_SCALARS + (word - IR_FIRST_SCALAR_WORD) / 2;
  return word / IR_LANES + (word % IR_LANES ? IR_LIVE_OTHER_LANES : IR_LIVE_FIRST_LANES);
}

static bool
test (const struct ir_live *live, uint32_t bit)
{
  return live->bits[bit / 64] >> bit % 64 & 1;
}

static void
assign (struct ir_live *live, uint32_t bit, bool value)
{
  live->bits[bit / 64] = (live->bits[bit / 64] & ~(UINT64_C (1) << bit % 64)) | (uint64_t)value << bit % 64;
}

bool
ir_put_is_live (const struct ir_node *put, const struct ir_live *live)
{
  if (put->op == IR_PUT)
    return test (live, bit_of_word (put->imm));
  return test (live, IR_LIVE_FIRST_LANES + put->imm) || test (live, IR_LIVE_OTHER_LANES + put->imm);
}

/* Turn LIVE from what is live after BLOCK into what is live before it.  A read counts only if something needs it.  */
static void
live_before (const struct ir_block *block, struct ir_live *live)
{
  const struct ir_live after = *live;
  bool needed[block->node_count];
  memset (needed, 0, sizeof needed);
  needed[block->value] = true;
  for (uint32_t i = block->node_count; i-- > 0;)
    {
      const struct ir_node *node = &block->nodes[i];
      const bool is_put = i >= block->first_put;
      if (is_put ? ir_put_is_live (node, &after) : needed[i] || node->op >= IR_FIRST_EFFECT)
        for (size_t k = 0; k < 4; k++)
          needed[node->arg[k]] = true;

      if (node->op == IR_PUT_VECTOR || (node->op == IR_GET_VECTOR && needed[i]))
        {
          assign (live, IR_LIVE_FIRST_LANES + node->imm, !is_put);
          assign (live, IR_LIVE_OTHER_LANES + node->imm, !is_put);
        }
      else if (node->op == IR_GET && needed[i])
        assign (live, bit_of_word (node->imm), true);
      else if (node->op == IR_PUT && (node->imm >= IR_FIRST_SCALAR_WORD || node->imm % IR_LANES == 0))
        assign (live, bit_of_word (node->imm), false);
    }
}

void
ir_region_liveness (const struct ir_region *region, struct ir_live *at_step)
{
  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t step = region->step_count; step-- > 0;)
        {
          const struct ir_block *block = ir_step_block (region, step);
          const int16_t *next = region->steps[step].next;
          const int32_t second = block->exit == IR_JUMP ? next[0] : next[1];
          struct ir_live live;
          for (size_t w = 0; w < sizeof live.bits / sizeof *live.bits; w++)
            live.bits[w] = next[0] == IR_LEAVE || second == IR_LEAVE
                               ? UINT64_MAX
                               : at_step[next[0]].bits[w] | at_step[second].bits[w];
          live_before (block, &live);
          changed |= memcmp (&live, &at_step[step], sizeof live) != 0;
          at_step[step] = live;
        }
    }
}
