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

enum
{
  LANE_GROUPS = 6
};

static uint64_t
lanes_of_group (uint32_t group)
{
  return ir_leading_mask (2U << group) - ir_leading_mask (1U << group);
}

/* The register and the lanes that NODE, a GET or PUT of either kind, touches.  */
static uint64_t
lanes_of (const struct ir_block *block, const struct ir_node *node, uint32_t *reg)
{
  *reg = node->vector ? node->imm : node->imm / IR_LANES;
  if (node->vector)
    return node->op == IR_PUT_VECTOR ? ir_leading_mask (ir_changed_lanes (block->nodes, node)) : UINT64_MAX;
  return ir_cell_of_word (node->imm) == IR_NO_CELL ? UINT64_C (1) << node->imm % IR_LANES : 1;
}

bool
ir_word_is_live (const struct ir_registers *live, uint32_t word)
{
  const uint32_t cell = ir_cell_of_word (word);
  return cell == IR_NO_CELL ? live->lanes[word / IR_LANES] >> (31 - __builtin_clz (word % IR_LANES)) & 1
                            : ir_registers_have (live, cell);
}

uint64_t
ir_live_lanes (const struct ir_block *block, const struct ir_node *put, const struct ir_registers *live)
{
  uint32_t count, reg;
  const uint32_t cell = ir_cells_of (put, &count);
  const uint64_t changed = lanes_of (block, put, &reg);
  uint64_t lanes = count > 0 && (ir_registers_have (live, cell) || ir_registers_have (live, cell + count - 1));
  for (uint32_t group = 0; changed > 1 && group < LANE_GROUPS; group++)
    lanes |= live->lanes[reg] >> group & 1 ? lanes_of_group (group) : 0;
  return lanes & changed;
}

void
ir_block_demand (const struct ir_block *block, const struct ir_registers *live, uint64_t *demand)
{
  memset (demand, 0, block->node_count * sizeof *demand);
  demand[block->value] = UINT64_MAX;
  for (uint32_t i = block->node_count; i-- > 1;)
    {
      if (block->nodes[i].op >= IR_FIRST_EFFECT)
        demand[i] = i < block->first_put ? UINT64_MAX : ir_live_lanes (block, &block->nodes[i], live);
      ir_demand_operands (block->nodes, i, demand);
    }
}

/* Add what NODE reads of DEMAND to SET, or remove what it overwrites.  */
static void
touch (struct ir_registers *set, const struct ir_block *block, const struct ir_node *node, uint64_t demand)
{
  const bool reads = node->op == IR_GET || node->op == IR_GET_VECTOR;
  uint32_t count, reg;
  for (const uint32_t cell = ir_cells_of (node, &count); count > 0;)
    assign (set, cell + --count, reads);
  const uint64_t lanes = lanes_of (block, node, &reg) & (reads && node->vector ? demand : UINT64_MAX);
  for (uint32_t group = 0; lanes > 1 && group < LANE_GROUPS; group++)
    if (reads && lanes & lanes_of_group (group))
      set->lanes[reg] |= 1U << group;
    else if (!reads && !(~lanes & lanes_of_group (group)))
      set->lanes[reg] &= ~(1U << group);
}

/* Turn the sets after BLOCK into those before it.  A read counts only if something needs it.  */
static void
step_back (const struct ir_block *block, struct ir_registers *live, struct ir_registers *wanted)
{
  uint64_t demand[block->node_count];
  ir_block_demand (block, live, demand);
  for (uint32_t i = block->node_count; i-- > 1;)
    {
      const struct ir_node *node = &block->nodes[i];
      if (i >= block->first_put || (demand[i] && (node->op == IR_GET || node->op == IR_GET_VECTOR)))
        {
          touch (live, block, node, demand[i]);
          touch (wanted, block, node, demand[i]);
        }
    }
}

static void
unite (struct ir_registers *set, const struct ir_registers *other)
{
  for (size_t i = 0; i < sizeof *set; i++)
    ((uint8_t *)set)[i] |= ((const uint8_t *)other)[i];
}

void
ir_add_live (struct ir_registers *set, const struct ir_step_registers *at_step, int32_t next)
{
  if (next == IR_LEAVE)
    memset (set, 0xff, sizeof *set);
  else
    unite (set, &at_step[next].live);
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
  struct ir_registers live = { 0 }, wanted = { 0 };
  for (uint32_t side = 0; side < (block->exit == IR_JUMP ? 1 : 2); side++)
    {
      const int32_t next = region->steps[step].next[side];
      if (next != IR_LEAVE || !(saved || block->event == IR_END))
        ir_add_live (&live, at_step, next);
      if (ir_step_next (region, step, side) != IR_LEAVE)
        unite (&wanted, &at_step[next].wanted);
    }
  if (block->linkage != IR_LOCAL)
    drop_scalars (&wanted);
  step_back (block, &live, &wanted);
  if (block->linkage == IR_RETURN)
    drop_scalars (&wanted);
  if (saved)
    {
      unite (&live, &saved[step]);
      wanted = live;
    }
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
