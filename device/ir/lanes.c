#include "device/ir/lanes.h"
#include "device/ir/evaluate.h"

enum
{
  MAX_DEPTH = 10
};

/* NOLINTBEGIN(misc-no-recursion): bounded by DEPTH.  */
static bool
evaluate (const struct ir_node *nodes, ir_ref ref, uint32_t lane, uint32_t depth, uint64_t *value)
{
  const struct ir_node *node = &nodes[ref];
  uint64_t args[3] = { 0 };
  *value = node->op == IR_LANE_ID ? lane : node->imm;
  if (node->op == IR_CONST || node->op == IR_LANE_ID)
    return true;
  if (!node->vector || depth == MAX_DEPTH)
    return false;
  switch (node->op)
    {
    case IR_SPLAT:
      return evaluate (nodes, node->arg[0], lane, depth + 1, value);
    case IR_UNBALLOT:
      *value = nodes[node->arg[0]].imm >> lane & 1;
      return nodes[node->arg[0]].op == IR_CONST;
    case IR_PERMUTE:
      return evaluate (nodes, node->arg[1], lane, depth + 1, args)
             && evaluate (nodes, node->arg[0], *args % IR_LANES, depth + 1, value);
    default:
      for (size_t k = 0; k < 3; k++)
        if (node->op >= IR_LANEWISE_OPS || !evaluate (nodes, node->arg[k], lane, depth + 1, &args[k]))
          return false;
      *value = ir_evaluate (IR_TYPED_OP (node->op, node->wide_operands), args[0], args[1], args[2]);
      return true;
    }
}

static uint64_t
possible_lanes (const struct ir_node *nodes, ir_ref mask, uint32_t depth)
{
  const struct ir_node *node = &nodes[mask];
  if (node->op == IR_AND && depth < MAX_DEPTH / 2)
    return possible_lanes (nodes, node->arg[0], depth + 1) & possible_lanes (nodes, node->arg[1], depth + 1);
  if (node->op == IR_PACK && nodes[node->arg[1]].op == IR_CONST)
    return nodes[node->arg[1]].imm << 32 | UINT32_MAX;
  return node->op == IR_CONST ? node->imm : UINT64_MAX;
}
/* NOLINTEND(misc-no-recursion) */

bool
ir_lane_constant (const struct ir_node *nodes, ir_ref ref, uint32_t lane, uint64_t *value)
{
  return evaluate (nodes, ref, lane, 0, value);
}

uint64_t
ir_possible_lanes (const struct ir_node *nodes, ir_ref mask)
{
  return possible_lanes (nodes, mask, 0);
}

bool
ir_is_merge (const struct ir_node *nodes, const struct ir_node *node, uint64_t *mask)
{
  const struct ir_node *flags = &nodes[node->arg[0]];
  *mask = nodes[flags->arg[0]].imm;
  return node->op == IR_SELECT && flags->op == IR_UNBALLOT && nodes[flags->arg[0]].op == IR_CONST;
}

/* The lanes in which NODE, a SELECT of vectors, may take its second operand.  */
static uint64_t
chosen_lanes (const struct ir_node *nodes, const struct ir_node *node)
{
  const struct ir_node *flags = &nodes[node->arg[0]];
  return flags->op == IR_UNBALLOT ? ir_possible_lanes (nodes, flags->arg[0]) : UINT64_MAX;
}

uint32_t
ir_changed_lanes (const struct ir_node *nodes, const struct ir_node *put)
{
  uint64_t changed = 1;
  const struct ir_node *node = &nodes[put->arg[0]];
  for (; node->op == IR_INSERT || node->op == IR_SELECT; node = &nodes[node->arg[node->op == IR_INSERT ? 0 : 2]])
    changed |= node->op == IR_INSERT ? UINT64_C (1) << node->imm : chosen_lanes (nodes, node);
  if (node->op != IR_GET_VECTOR || node->imm != put->imm)
    return IR_LANES;
  return 1U << (31 - __builtin_clz (2 * ir_lanes_up_to (changed) - 1));
}

static uint64_t
permuted_lanes (const struct ir_node *nodes, const struct ir_node *node, uint64_t lanes)
{
  uint64_t sources = 0, source;
  for (; lanes; lanes &= lanes - 1)
    if (ir_lane_constant (nodes, node->arg[1], __builtin_ctzll (lanes), &source))
      sources |= UINT64_C (1) << source % IR_LANES;
    else
      return UINT64_MAX;
  return sources;
}

/* What NODE needs of its operand K to give LANES.  */
static uint64_t
demand_of (const struct ir_node *nodes, const struct ir_node *node, size_t k, uint64_t lanes)
{
  uint64_t mask;
  if (!nodes[node->arg[k]].vector)
    return node->op == IR_AND && node->wide ? ir_possible_lanes (nodes, node->arg[!k]) | 1 : UINT64_MAX;
  switch (node->op)
    {
    case IR_SELECT:
      if (k == 1)
        return lanes & chosen_lanes (nodes, node);
      return k == 2 && ir_is_merge (nodes, node, &mask) ? lanes & ~mask : lanes;
    case IR_EXTRACT:
      return UINT64_C (1) << node->imm;
    case IR_INSERT:
      return lanes & ~(UINT64_C (1) << node->imm);
    case IR_PERMUTE:
      return k == 0 ? permuted_lanes (nodes, node, lanes) : lanes;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
      return ir_possible_lanes (nodes, node->arg[1]) | 1;
    case IR_CHECK:
      return UINT64_MAX;
    default:
      return lanes;
    }
}

void
ir_demand_operands (const struct ir_node *nodes, uint32_t index, uint64_t *demand)
{
  const struct ir_node *node = &nodes[index];
  for (size_t k = 0; demand[index] && k < 4; k++)
    {
      const uint64_t needed = node->arg[k] ? demand_of (nodes, node, k, demand[index]) : 0;
      demand[node->arg[k]] |= needed | (needed != 0);
    }
}
