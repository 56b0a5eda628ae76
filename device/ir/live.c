#include "device/ir/live.h"

#include <string.h>

static void
assign (struct ir_registers *set, uint32_t bit, bool value)
{
  set->bits[bit / 64] = (set->bits[bit / 64] & ~(UINT64_C (1) << bit % 64)) | (uint64_t)value << bit % 64;
}

uint32_t
ir_cells_of (const struct ir_node *node, uint32_t *count)
{
  const uint32_t cell = node->vector ? node->imm : ir_cell_of_word (node->imm);
  *count = cell == IR_NO_CELL ? 0 : 1 + node->wide;
  return cell;
}

static uint32_t
other_lanes_bit (const struct ir_node *node)
{
  return IR_CELLS + (node->vector ? node->imm : node->imm / IR_LANES);
}

bool
ir_put_is_live (const struct ir_node *put, const struct ir_registers *live)
{
  uint32_t count;
  const uint32_t cell = ir_cells_of (put, &count);
  return (count > 0 && (ir_registers_have (live, cell) || ir_registers_have (live, cell + count - 1)))
         || ((put->vector || count == 0) && ir_registers_have (live, other_lanes_bit (put)));
}

/* Add what NODE reads to SET, or remove what it overwrites.  */
static void
touch (struct ir_registers *set, const struct ir_node *node, bool reads)
{
  uint32_t count;
  for (const uint32_t cell = ir_cells_of (node, &count); count > 0;)
    assign (set, cell + --count, reads);
  if (node->vector || (reads && ir_cell_of_word (node->imm) == IR_NO_CELL))
    assign (set, other_lanes_bit (node), reads);
}

/* Turn the sets after BLOCK into those before it.  A read counts only if something needs it.  */
static void
step_back (const struct ir_block *block, struct ir_registers *live, struct ir_registers *wanted)
{
  const struct ir_registers live_after = *live;
  bool needed[block->node_count];
  memset (needed, 0, sizeof needed);
  needed[block->value] = true;
  for (uint32_t i = block->node_count; i-- > 0;)
    {
      const struct ir_node *node = &block->nodes[i];
      const bool is_put = i >= block->first_put;
      if (is_put ? ir_put_is_live (node, &live_after) : needed[i] || node->op >= IR_FIRST_EFFECT)
        for (size_t k = 0; k < 4; k++)
          needed[node->arg[k]] = true;
      if (is_put || (needed[i] && (node->op == IR_GET || node->op == IR_GET_VECTOR)))
        {
          touch (live, node, !is_put);
          touch (wanted, node, !is_put);
        }
    }
}

/* Calls and returns have ways out of the region that are hardly ever taken, and each must store all that is held.  Only
   lanes are worth that, because loading a vector stalls if one of its lanes has just been stored.  */
static void
drop_scalars (struct ir_registers *wanted)
{
  for (uint32_t cell = IR_VECTOR_REGISTERS; cell < IR_CELLS; cell++)
    assign (wanted, cell, false);
}

/* Returns whether anything changed.  */
static bool
update_liveness (const struct ir_region *region, uint32_t step, const struct ir_registers *saved,
                 struct ir_step_registers *at_step)
{
  const struct ir_block *block = ir_step_block (region, step);
  const uint64_t on_leaving = saved || block->event == IR_END ? 0 : UINT64_MAX;
  struct ir_registers live = { 0 }, wanted = { 0 };
  for (uint32_t side = 0; side < (block->exit == IR_JUMP ? 1 : 2); side++)
    {
      const int32_t next = region->steps[step].next[side];
      for (size_t w = 0; w < sizeof live.bits / sizeof *live.bits; w++)
        {
          live.bits[w] |= next == IR_LEAVE ? on_leaving : at_step[next].live.bits[w];
          wanted.bits[w] |= ir_step_next (region, step, side) == IR_LEAVE ? 0 : at_step[next].wanted.bits[w];
        }
    }
  if (block->linkage != IR_LOCAL)
    drop_scalars (&wanted);
  step_back (block, &live, &wanted);
  if (block->linkage == IR_RETURN)
    drop_scalars (&wanted);
  for (size_t w = 0; saved && w < sizeof live.bits / sizeof *live.bits; w++)
    wanted.bits[w] = live.bits[w] |= saved[step].bits[w];
  const bool changed = memcmp (&live, &at_step[step].live, sizeof live) != 0
                       || memcmp (&wanted, &at_step[step].wanted, sizeof wanted) != 0;
  at_step[step].live = live;
  at_step[step].wanted = wanted;
  return changed;
}

static bool
gives_double (const struct ir_node *node)
{
  return node->op >= IR_FADD && node->op < IR_FIRST_RARE_OP;
}

static void
hold_after (const struct ir_block *block, struct ir_held_pair *pairs)
{
  for (const struct ir_node *put = &block->nodes[block->first_put]; put < &block->nodes[block->node_count]; put++)
    {
      uint32_t count;
      for (uint32_t cell = ir_cells_of (put, &count); count > 0; count--, cell++)
        {
          pairs[cell / 2].held[cell % 2] = !put->vector;
          pairs[cell / 2].form = !put->wide                                  ? IR_AS_HALVES
                                 : gives_double (&block->nodes[put->arg[0]]) ? IR_AS_DOUBLE
                                                                             : IR_AS_INTEGER;
        }
    }
}

/* Returns whether anything changed.  */
static bool
merge_held (struct ir_step_registers *into, const struct ir_held_pair *arriving)
{
  bool changed = false;
  for (uint32_t i = 0; i < IR_CELLS / 2; i++)
    {
      struct ir_held_pair pair = into->pairs[i];
      for (uint32_t half = 0; half < 2; half++)
        pair.held[half] |= arriving[i].held[half] && ir_registers_have (&into->wanted, 2 * i + half);
      if (pair.held[0] && pair.held[1] && arriving[i].form > pair.form)
        pair.form = arriving[i].form;
      changed |= memcmp (&pair, &into->pairs[i], sizeof pair) != 0;
      into->pairs[i] = pair;
    }
  return changed;
}

void
ir_region_registers (const struct ir_region *region, const struct ir_registers *saved,
                     struct ir_step_registers *at_step)
{
  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t step = region->known_count; step-- > 0;)
        changed |= update_liveness (region, step, saved, at_step);
    }
  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t step = 0; step < region->step_count; step++)
        {
          struct ir_held_pair pairs[IR_CELLS / 2];
          memcpy (pairs, at_step[step].pairs, sizeof pairs);
          hold_after (ir_step_block (region, step), pairs);
          for (uint32_t side = 0; side < 2; side++)
            if (ir_step_next (region, step, side) != IR_LEAVE)
              changed |= merge_held (&at_step[ir_step_next (region, step, side)], pairs);
        }
    }
}
