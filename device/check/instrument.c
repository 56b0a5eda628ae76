#include "device/check/instrument.h"

#include "common/check.h"
#include "device/execute/checker.h"
#include "device/ir/shape.h"
#include "device/isa/decode.h"

enum
{
  MOST_NODES_FOR_ONE = 128,
  /* The shadow of a vector register is a word for lane 0, where scalar code works, and a mask for the other lanes.  */
  FIRST_LANE = 0,
  LOW_LANES,
  HIGH_LANES,
  SLOTS_PER_VECTOR,
  FIRST_SCALAR_SLOT = SLOTS_PER_VECTOR * IR_FIRST_SHADOW_REGISTER,
  SLOTS_PER_REGISTER = IR_LANES / 2,
  SLOTS = FIRST_SCALAR_SLOT + IR_SCALAR_REGISTERS
};
_Static_assert (SLOTS <= (IR_VECTOR_REGISTERS - IR_FIRST_SHADOW_REGISTER) * SLOTS_PER_REGISTER, "the shadows fit");

struct pass
{
  struct ir_builder *b;
  const struct ir_block *block;
  unsigned checks;
  ir_ref last_address_shadow;
  /* For each of the block's nodes.  */
  ir_ref value[IR_MAX_NODES / 2], shadow[IR_MAX_NODES / 2];
  ir_ref written[SLOTS];
};

#define OP(name, x, y) ir_op2 (p->b, IR_##name, x, y)
#define IMM(name, x, constant) ir_op_imm (p->b, IR_##name, x, constant)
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

static ir_ref
any (struct pass *p, ir_ref shadow)
{
  return IMM (NE, shadow, 0);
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

static void
put (struct pass *p, const struct ir_node *node)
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

static ir_ref
no_shadow (struct pass *p, const struct ir_node *node)
{
  return ir_const (p->b, node->wide || node->vector, 0);
}

/* The shadow of NODE, which has no effect.  */
static ir_ref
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

static ir_ref
widen (struct pass *p, ir_ref value)
{
  return p->b->nodes[value].wide ? value : ir_zero_extend (p->b, value);
}

/* Call the port about the access NODE, unless WHEN is 0.  */
static ir_ref
probe (struct pass *p, enum probe kind, const struct ir_node *node, ir_ref when, ir_ref data, ir_ref shadow)
{
  if (ir_is_const (p->b, when, 0))
    return ir_u64 (p->b, 0);
  struct ir_node check = { .op = IR_CHECK, .wide = true, .access = node->access };
  check.access.atomic = kind;
  check.arg[0] = kind == PROBE_BRANCH || kind == PROBE_ADDRESS ? 0 : p->value[node->arg[0]];
  check.access.of_lanes = p->b->nodes[check.arg[0]].vector;
  check.arg[1] = widen (p, when);
  check.arg[2] = data;
  check.arg[3] = shadow ? widen (p, shadow) : 0;
  return ir_intern (p->b, check);
}

static ir_ref
among_active (struct pass *p, const struct ir_node *node, ir_ref lanes)
{
  return node->vector ? OP (AND, lanes, p->value[node->arg[1]]) : lanes;
}

/* ADDRESS plus BIAS.  A constant term stays outermost, so that neighbouring accesses still share a window check.  */
static ir_ref
biased (struct pass *p, ir_ref address, uint64_t bias)
{
  uint64_t offset = 0;
  for (const struct ir_node *term;
       p->block->nodes[address].op == IR_ADD && (term = ir_constant_of (p->block, p->block->nodes[address].arg[1]));
       address = p->block->nodes[address].arg[0])
    offset += term->imm;
  return IMM (ADD, IMM (ADD, p->value[address], bias), offset);
}

/* Not zero if, or in the lanes where, memory has a shadow.  Reading that also checks the bounds.  */
static ir_ref
marked (struct pass *p, const struct ir_node *node, uint64_t bias)
{
  const struct ir_access access
      = { .offset = node->access.offset, .log2_size = node->access.log2_size, .atomic = bias / CHECK_READ_SHADOW };
  const ir_ref marks = ir_memory (p->b, IR_LOAD, access, biased (p, node->arg[0], bias), p->value[node->arg[1]], 0, 0);
  return node->vector ? among_active (p, node, ir_ballot (p->b, any (p, marks))) : marks;
}

/* Whether REF merely moves what this block has loaded.  */
static bool
is_copy (const struct ir_block *block, ir_ref ref)
{
  for (;;)
    {
      const struct ir_node *node = &block->nodes[ref];
      if (node->op == IR_SELECT && node->vector)
        ref = node->arg[1];
      else if (node->op == IR_LO || node->op == IR_HI || node->op == IR_PACK || node->op == IR_EXTRACT)
        ref = node->arg[0];
      else
        return node->op == IR_LOAD;
    }
}

static void
check_address (struct pass *p, const struct ir_node *node)
{
  const ir_ref doubt = among_active (p, node, p->shadow[node->arg[0]]);
  if (doubt != p->last_address_shadow)
    probe (p, PROBE_ADDRESS, node, doubt, 0, node->vector ? doubt : 0);
  p->last_address_shadow = doubt;
  if (node->vector && node->op != IR_LOAD)
    probe (p, PROBE_BRANCH, node, p->shadow[node->arg[1]], 0, p->shadow[node->arg[1]]);
}

static void
check_races (struct pass *p, const struct ir_node *node)
{
  const enum probe kind = node->op == IR_ATOMIC   ? PROBE_UPDATE
                          : node->access.coherent ? node->op == IR_LOAD ? PROBE_ACQUIRE : PROBE_RELEASE
                          : node->op == IR_LOAD   ? PROBE_READ
                                                  : PROBE_WRITE;
  const ir_ref when = kind == PROBE_READ || kind == PROBE_WRITE ? marked (p, node, CHECK_RACE_SHADOW)
                      : node->vector                            ? p->value[node->arg[1]]
                                                                : ir_u64 (p->b, 1);
  probe (p, kind, node, when, kind == PROBE_WRITE ? p->value[node->arg[2]] : 0, 0);
}

/* Returns the shadow of what NODE loads.  */
static ir_ref
check_access (struct pass *p, const struct ir_node *node)
{
  check_address (p, node);
  const ir_ref marks = marked (p, node, node->op == IR_LOAD ? CHECK_READ_SHADOW : CHECK_WRITE_SHADOW);
  ir_ref loaded = no_shadow (p, node);
  if (p->checks & (GCN_CHECK_UNINIT | GCN_CHECK_STALE))
    {
      if (node->op != IR_STORE)
        loaded = probe (p, PROBE_LOAD, node, marks, 0, 0);
      if (node->op != IR_STORE && !node->vector && !node->wide)
        loaded = ir_op1 (p->b, IR_LO, loaded);
      ir_ref stored = node->op == IR_LOAD ? 0 : among_active (p, node, p->shadow[node->arg[2]]);
      if (node->op == IR_ATOMIC && node->access.atomic > IR_ATOMIC_COMPARE_SWAP)
        stored = OP (OR, stored, loaded);
      if (stored)
        probe (p, node->op == IR_STORE && is_copy (p->block, node->arg[2]) ? PROBE_COPY : PROBE_STORE, node,
               OP (OR, widen (p, marks), widen (p, stored)), 0, stored);
    }
  /* Those that synchronise may also be waiting.  */
  if (p->checks & GCN_CHECK_RACES || node->op == IR_ATOMIC || node->access.coherent)
    check_races (p, node);
  return loaded;
}

static void
copy_node (struct pass *p, ir_ref ref)
{
  struct ir_node node = p->block->nodes[ref];
  for (size_t k = 0; k < 4; k++)
    node.arg[k] = p->value[node.arg[k]];
  p->value[ref] = ir_intern (p->b, node);
}

static bool
has_room (const struct pass *p, uint32_t nodes)
{
  return p->b->count + nodes < IR_MAX_NODES;
}

static bool
instrument_nodes (struct pass *p)
{
  const struct ir_block *block = p->block;
  const bool tracking = p->checks & GCN_CHECK_UNINIT;
  for (ir_ref i = 1; i < block->node_count; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      if (!has_room (p, MOST_NODES_FOR_ONE))
        return false;
      if (i >= block->first_put)
        {
          if (tracking)
            put (p, node);
          continue;
        }
      const bool accesses = node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ATOMIC;
      const ir_ref loaded = accesses ? check_access (p, node) : 0;
      p->shadow[i] = !tracking ? no_shadow (p, node) : accesses ? loaded : propagate (p, node);
      copy_node (p, i);
    }
  if (block->exit != IR_JUMP)
    probe (p, PROBE_BRANCH, &(struct ir_node){ .access.offset = block->code_size - 4 }, p->shadow[block->value], 0, 0);
  return true;
}

struct ir_block *
instrument_block (struct ir_builder *b, const struct ir_block *block, unsigned checks)
{
  struct pass pass = { .b = b, .block = block, .checks = checks }, *p = &pass;
  ir_begin (b);
  if (block->node_count > sizeof p->value / sizeof *p->value || !instrument_nodes (p)
      || !has_room (p, SLOTS + block->node_count - block->first_put))
    return NULL;

  const uint32_t first_put = b->count;
  for (ir_ref i = block->first_put; i < block->node_count; i++)
    copy_node (p, i);
  for (uint32_t slot = 0; slot < SLOTS; slot++)
    if (p->written[slot])
      ir_intern (b, (struct ir_node){ .op = IR_PUT, .arg = { p->written[slot] }, .imm = slot_word (slot) });
  const uint32_t puts = b->count - first_put;

  struct ir_block exit = *block;
  exit.value = p->value[block->value];
  struct ir_block *result = ir_finish (b, &exit);
  if (result)
    result->first_put = result->node_count - puts;
  return result;
}
