#include "device/check/propagate.h"

#include "device/execute/checker.h"
#include "device/isa/decode.h"

#define NOT(x) IMM (XOR, x, UINT64_MAX)

/* The shadows of the registers that GCC's scalar code uses most are cells, which compiled code keeps in SSA form and
   drops when dead.  The rest lie in other lanes, with gaps as the scalar registers have.  */
static uint32_t
slot_word (uint32_t slot)
{
  static const struct
  {
    uint32_t first, count, step;
  } cells[] = {
    { FIRST_LANE, 28, SLOTS_PER_VECTOR },
    { FIRST_SCALAR_SLOT + 12, 23, 1 },
    { FIRST_SCALAR_SLOT + GCN_VCC, 2, 1 },
    { FIRST_SCALAR_SLOT + LIFT_SCC, 1, 1 },
  };
  for (uint32_t i = 0, reg = IR_FIRST_SHADOW_REGISTER; i < sizeof cells / sizeof *cells; reg += cells[i++].count)
    if ((slot - cells[i].first) / cells[i].step < cells[i].count && (slot - cells[i].first) % cells[i].step == 0)
      return (reg + (slot - cells[i].first) / cells[i].step) * IR_LANES;
  return (IR_FIRST_SHADOW_REGISTER + slot / SLOTS_PER_REGISTER) * IR_LANES + 1 + 2 * (slot % SLOTS_PER_REGISTER);
}

static ir_ref
read_slot (struct pass *p, uint32_t slot)
{
  return p->written[slot] ?: ir_get_word (p->b, slot_word (slot), false);
}

static uint32_t
slot_of_word (uint32_t word)
{
  if (word >= IR_FIRST_SCALAR_WORD)
    return FIRST_SCALAR_SLOT + ir_cell_of_word (word) - IR_VECTOR_REGISTERS;
  const uint32_t lane = word % IR_LANES;
  return word / IR_LANES * SLOTS_PER_VECTOR + (lane == 0 ? FIRST_LANE : lane < 32 ? LOW_LANES : HIGH_LANES);
}

static ir_ref
spread (struct pass *p, ir_ref flag, bool wide)
{
  return ir_select (p->b, flag, ir_const (p->b, wide, UINT64_MAX), ir_const (p->b, wide, 0));
}

/* Whether a scalar makes its lane undefined.  One that is partly defined does not, or padding would spread.  */
static ir_ref
lane_flag (struct pass *p, ir_ref shadow, bool is_flag)
{
  return is_flag ? any (p, shadow) : IMM (EQ, shadow, UINT64_MAX);
}

static ir_ref
lane_of (struct pass *p, ir_ref lanes, uint32_t lane, bool wide)
{
  return spread (p, any (p, IMM (AND, lanes, UINT64_C (1) << lane)), wide);
}

static ir_ref
with_lane (struct pass *p, ir_ref lanes, uint32_t lane, ir_ref flag)
{
  const uint64_t bit = UINT64_C (1) << lane;
  const bool wide = p->b->nodes[lanes].wide;
  return OP (OR, IMM (AND, lanes, ~bit), ir_select (p->b, flag, ir_const (p->b, wide, bit), ir_const (p->b, wide, 0)));
}

static ir_ref
get_word (struct pass *p, uint32_t word)
{
  const ir_ref slot = read_slot (p, slot_of_word (word));
  return ir_cell_of_word (word) == IR_NO_CELL ? lane_of (p, slot, word % 32, false) : slot;
}

static ir_ref
get_vector (struct pass *p, uint32_t reg)
{
  const uint32_t slot = reg * SLOTS_PER_VECTOR;
  const ir_ref first = lane_flag (p, read_slot (p, slot + FIRST_LANE), false);
  return OP (PACK, OP (OR, read_slot (p, slot + LOW_LANES), first), read_slot (p, slot + HIGH_LANES));
}

void
propagate_put (struct pass *p, const struct ir_node *node)
{
  const ir_ref shadow = p->shadow[node->arg[0]];
  const uint32_t slot = slot_of_word (node->vector ? node->imm * IR_LANES : node->imm);
  if (node->vector)
    {
      const ir_ref low = ir_op1 (p->b, IR_LO, shadow);
      p->written[slot + FIRST_LANE] = lane_of (p, low, 0, false);
      p->written[slot + LOW_LANES] = IMM (AND, low, ~1U);
      p->written[slot + HIGH_LANES] = ir_op1 (p->b, IR_HI, shadow);
    }
  else if (node->wide)
    {
      p->written[slot] = ir_op1 (p->b, IR_LO, shadow);
      p->written[slot_of_word (ir_upper_word (node->imm))] = ir_op1 (p->b, IR_HI, shadow);
    }
  else if (ir_cell_of_word (node->imm) == IR_NO_CELL)
    p->written[slot] = with_lane (p, read_slot (p, slot), node->imm % 32, lane_flag (p, shadow, false));
  else
    p->written[slot] = shadow;
}

static ir_ref
either (struct pass *p, const struct ir_node *node)
{
  ir_ref shadow = p->shadow[node->arg[0]];
  for (size_t k = 1; k < 3 && node->arg[k]; k++)
    shadow = OP (OR, shadow, p->shadow[node->arg[k]]);
  return shadow;
}

/* A defined 0 decides an AND, and a defined 1 an OR.  X and Y are the operands' bits, or their lanes' flags.  */
static ir_ref
logic (struct pass *p, const struct ir_node *node, ir_ref x, ir_ref y)
{
  const ir_ref sx = p->shadow[node->arg[0]], sy = p->shadow[node->arg[1]];
  if (node->op == IR_OR)
    {
      x = NOT (x);
      y = NOT (y);
    }
  return OP (OR, OP (AND, sx, OP (OR, sy, y)), OP (AND, sy, x));
}

static ir_ref
scalar_operation (struct pass *p, const struct ir_node *node)
{
  const ir_ref sx = p->shadow[node->arg[0]], sy = p->shadow[node->arg[1]], y = p->value[node->arg[1]];
  switch (node->op)
    {
    case IR_AND:
    case IR_OR:
      return logic (p, node, p->value[node->arg[0]], y);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
      return OP (OR, ir_op2 (p->b, node->op, sx, y), sy);
    case IR_LO:
    case IR_HI:
    case IR_PACK:
      return ir_op2 (p->b, node->op, sx, node->arg[1] ? sy : 0);
    default:
      if (node->flag)
        return any (p, either (p, node));
      return node->wide == node->wide_operands ? either (p, node) : spread (p, any (p, either (p, node)), node->wide);
    }
}

static ir_ref
vector_operation (struct pass *p, const struct ir_node *node)
{
  if ((node->op == IR_AND || node->op == IR_OR) && p->block->nodes[node->arg[0]].flag
      && p->block->nodes[node->arg[1]].flag)
    return logic (p, node, ir_ballot (p->b, p->value[node->arg[0]]), ir_ballot (p->b, p->value[node->arg[1]]));
  /* This is how a bit-field is set.  */
  return node->op == IR_OR ? OP (AND, p->shadow[node->arg[0]], p->shadow[node->arg[1]]) : either (p, node);
}

static ir_ref
selection (struct pass *p, const struct ir_node *node)
{
  const ir_ref flag = p->value[node->arg[0]], doubt = p->shadow[node->arg[0]];
  const ir_ref if_set = p->shadow[node->arg[1]], if_clear = p->shadow[node->arg[2]];
  if (!node->vector)
    return OP (OR, ir_select (p->b, flag, if_set, if_clear), spread (p, any (p, doubt), node->wide));
  const ir_ref lanes = ir_ballot (p->b, flag);
  return OP (OR, OP (OR, OP (AND, lanes, if_set), OP (AND, NOT (lanes), if_clear)), doubt);
}

ir_ref
propagate (struct pass *p, const struct ir_node *node)
{
  struct ir_builder *b = p->b;
  const ir_ref first = p->shadow[node->arg[0]];
  if ((node->op == IR_XOR || node->op == IR_SUB) && node->arg[0] == node->arg[1])
    return no_shadow (p, node);
  if (node->op < IR_LANEWISE_OPS)
    return node->vector ? vector_operation (p, node) : scalar_operation (p, node);
  switch (node->op)
    {
    case IR_SELECT:
      return selection (p, node);
    case IR_GET:
      return node->wide ? OP (PACK, get_word (p, node->imm), get_word (p, ir_upper_word (node->imm)))
                        : get_word (p, node->imm);
    case IR_GET_VECTOR:
      return get_vector (p, node->imm);
    case IR_SPLAT:
      return spread (p, lane_flag (p, first, node->flag), true);
    case IR_EXTRACT:
      return lane_of (p, first, node->imm, node->wide);
    case IR_INSERT:
      return with_lane (p, first, node->imm, lane_flag (p, p->shadow[node->arg[1]], false));
    case IR_PERMUTE:
      return ir_ballot (b, ir_permute (b, ir_unballot (b, first), p->value[node->arg[1]]));
    case IR_BALLOT:
    case IR_UNBALLOT:
      return first;
    default:
      return no_shadow (p, node);
    }
}

void
propagate_finish (struct pass *p)
{
  for (uint32_t slot = 0; slot < SLOTS; slot++)
    if (p->written[slot])
      ir_intern (p->b, (struct ir_node){ .op = IR_PUT, .arg = { p->written[slot] }, .imm = slot_word (slot) });
}
