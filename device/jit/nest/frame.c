#include "device/jit/compiler/allocate.h"
#include "device/jit/nest/rewriter.h"

#include <string.h>

enum
{
  FIRST_SCRATCH_REGISTER = 3,
  LAST_SCRATCH_REGISTER = 6,
  VECTOR_BYTES = 4 * IR_LANES,
  /* Leaves room for the block's PUTs.  */
  MAX_NEW_NODES = IR_MAX_NODES / 2
};

/* NOLINTBEGIN(misc-no-recursion): bounded by the size of a block.  */
static ir_ref lane_of (struct rewriter *r, ir_ref ref, uint32_t lane);

static ir_ref
get_lane (struct rewriter *r, uint32_t reg, uint32_t lane)
{
  if (reg == IR_LANE_ID_REGISTER)
    return ir_u32 (r->b, lane);
  return lane < IR_NEST_FEW_LANES ? facts_read (r, slots_lane_cell (r, reg, lane)) : rewriter_fail (r, NULL);
}

static ir_ref
get_word (struct rewriter *r, uint32_t word)
{
  return word < IR_FIRST_SCALAR_WORD ? get_lane (r, word / IR_LANES, word % IR_LANES)
                                     : facts_read (r, ir_cell_of_word (word));
}

static ir_ref
get (struct rewriter *r, const struct ir_node *node)
{
  const ir_ref low = get_word (r, node->imm);
  return node->wide ? facts_op (r, IR_PACK, low, get_word (r, ir_upper_word (node->imm)), 0) : low;
}

/* The bits of MASK in the ballot of FLAGS.  */
static ir_ref
ballot_of_few (struct rewriter *r, ir_ref flags, uint64_t mask)
{
  ir_ref bits = ir_u32 (r->b, 0);
  for (uint32_t lane = 0; lane < IR_NEST_FEW_LANES; lane++)
    if (mask >> lane & 1)
      bits = ir_op2 (r->b, IR_OR, bits, ir_op_imm (r->b, IR_SHL, lane_of (r, flags, lane), lane));
  return ir_zero_extend (r->b, bits);
}

static ir_ref
permute (struct rewriter *r, const struct ir_node *node, uint32_t lane)
{
  const struct ir_node *source = &r->b->nodes[lane_of (r, node->arg[1], lane)];
  return source->op == IR_CONST ? lane_of (r, node->arg[0], source->imm % IR_LANES) : rewriter_fail (r, node);
}

/* The carries out of a vector of stack addresses are the same in all lanes.  */
static ir_ref
ballot (struct rewriter *r, const struct ir_node *node)
{
  const struct ir_node *carry = &r->block->nodes[node->arg[0]];
  int32_t offset;
  if (carry->op != IR_CARRY || r->shapes[node->arg[0]].lanes < IR_LANES
      || !facts_frame_offset (r, facts_op (r, IR_ADD, lane_of (r, carry->arg[0], 0), lane_of (r, carry->arg[1], 0), 0),
                              &offset)
      || r->shapes[carry->arg[0]].stride + r->shapes[carry->arg[1]].stride != 4)
    return rewriter_fail (r, node);
  facts_rely_on (r, offset, VECTOR_BYTES);
  return ir_ballot (r->b, lane_of (r, node->arg[0], 0));
}

static ir_ref
choose (struct rewriter *r, const struct ir_node *node, uint32_t lane)
{
  const ir_ref flag = lane_of (r, node->arg[0], lane);
  if (r->b->nodes[flag].op == IR_CONST)
    return lane_of (r, node->arg[r->b->nodes[flag].imm ? 1 : 2], lane);
  const ir_ref if_set = lane_of (r, node->arg[1], lane);
  return ir_select (r->b, flag, if_set, lane_of (r, node->arg[2], lane));
}

static ir_ref
rewrite_lane (struct rewriter *r, ir_ref ref, uint32_t lane)
{
  const struct ir_node *node = &r->block->nodes[ref];
  struct ir_builder *b = r->b;
  switch (node->op)
    {
    case IR_CONST:
      return ir_const (b, node->wide, node->imm);
    case IR_CODE_ADDRESS:
      return ir_code_address (b, node->imm);
    case IR_GET:
      return get (r, node);
    case IR_GET_VECTOR:
      return get_lane (r, node->imm, lane);
    case IR_LANE_ID:
      return ir_u32 (b, lane);
    case IR_PERMUTE:
      return permute (r, node, lane);
    case IR_SPLAT:
      return lane_of (r, node->arg[0], 0);
    case IR_EXTRACT:
      return lane_of (r, node->arg[0], node->imm);
    case IR_INSERT:
      return lane == node->imm ? lane_of (r, node->arg[1], 0) : lane_of (r, node->arg[0], lane);
    case IR_SELECT:
      return choose (r, node, lane);
    case IR_BALLOT:
      return ballot (r, node);
    case IR_UNBALLOT:
      return ir_op_imm (b, IR_AND, ir_op1 (b, IR_LO, ir_op_imm (b, IR_SHR, lane_of (r, node->arg[0], 0), lane)), 1);
    case IR_LOAD:
      return r->nodes[ref].loaded[lane] ?: rewriter_fail (r, node);
    default:
      break;
    }
  const struct ir_node *first = &r->block->nodes[node->arg[0]], *second = &r->block->nodes[node->arg[1]];
  if (node->op == IR_AND && first->op == IR_BALLOT && second->op == IR_CONST && second->imm >> IR_NEST_FEW_LANES == 0)
    return ballot_of_few (r, first->arg[0], second->imm);
  if (node->op >= IR_LANEWISE_OPS)
    return rewriter_fail (r, node);
  ir_ref args[3];
  for (size_t k = 0; k < 3; k++)
    args[k] = lane_of (r, node->arg[k], lane);
  return facts_op (r, node->op, args[0], args[1], args[2]);
}

/* The new node for LANE of the old one, REF.  */
static ir_ref
lane_of (struct rewriter *r, ir_ref ref, uint32_t lane)
{
  if (!ref)
    return 0;
  const struct ir_node *node = &r->block->nodes[ref];
  if (r->failed || r->b->count > MAX_NEW_NODES)
    return rewriter_fail (r, node);
  /* Other lanes are not remembered, so they are followed only where that cannot branch out.  */
  if (lane >= IR_NEST_FEW_LANES && node->vector)
    return node->op < IR_LANEWISE_OPS ? rewriter_fail (r, node) : rewrite_lane (r, ref, lane);
  ir_ref *known = &r->nodes[ref].lanes[node->vector ? lane : 0];
  return *known = *known ?: rewrite_lane (r, ref, node->vector ? lane : 0);
}
/* NOLINTEND(misc-no-recursion) */

static bool
is_scratch (uint64_t reg)
{
  return reg >= FIRST_SCRATCH_REGISTER && reg <= LAST_SCRATCH_REGISTER;
}

/* The register that REF is, but for its first lanes; or 0, after failing.  */
static uint32_t
register_behind (struct rewriter *r, ir_ref ref)
{
  const struct ir_node *nodes = r->block->nodes, *node = &nodes[ref];
  while (node->op == IR_INSERT || node->op == IR_SELECT)
    node = &nodes[node->arg[node->op == IR_INSERT ? 0 : 2]];
  const uint32_t changed = ir_changed_lanes (nodes, &(struct ir_node){ .arg = { ref }, .imm = node->imm });
  r->failed |= changed > IR_NEST_FEW_LANES || is_scratch (node->imm);
  if (r->failed)
    return 0;
  slots_lane_cell (r, node->imm, changed - 1);
  return node->imm;
}

/* A prologue's or an epilogue's access of many lanes.  */
static void
access_many (struct rewriter *r, ir_ref ref, uint64_t mask)
{
  const struct ir_node *node = &r->block->nodes[ref];
  const struct ir_shape shape = r->shapes[node->arg[0]];
  struct rewritten *load = &r->nodes[ref];
  int32_t offset;
  if (!r->in_callee || node->access.log2_size != 2 || shape.lanes < ir_lanes_up_to (mask) || shape.guarded
      || shape.stride != 4 || !facts_frame_offset (r, lane_of (r, node->arg[0], 0), &offset) || offset < 0
      || offset % 4 != 0)
    {
      rewriter_fail (r, NULL);
      return;
    }
  facts_rely_on (r, offset, VECTOR_BYTES);
  if (mask == UINT64_MAX)
    {
      load->restores = node->op == IR_LOAD;
      load->reg = load->restores ? slots_restore_lanes (r, offset) : register_behind (r, node->arg[2]);
      if (!load->restores)
        slots_save_lanes (r, offset, load->reg);
      mask = ir_leading_mask (r->frame->lanes[load->reg]);
    }
  for (uint32_t lane = 0; lane < IR_LANES; lane++, offset += 4)
    if (mask >> lane & 1 && node->op == IR_LOAD)
      load->loaded[lane] = slots_read (r, offset);
    else if (mask >> lane & 1)
      slots_write (r, offset, lane_of (r, node->arg[2], lane));
}

static ir_ref
access_lane (struct rewriter *r, const struct ir_node *node, uint32_t lane)
{
  const ir_ref address = lane_of (r, node->arg[0], lane), data = lane_of (r, node->arg[2], lane);
  int32_t offset;
  if (facts_frame_offset (r, address, &offset))
    return slots_access (r, node, offset, data);
  /* A store there would need a checkpoint in the callee.  */
  return data && r->in_callee ? rewriter_fail (r, NULL) : ir_memory (r->b, node->op, node->access, address, 0, data, 0);
}

static void
access_lanes (struct rewriter *r, ir_ref ref)
{
  const struct ir_node *node = &r->block->nodes[ref];
  const struct ir_node *mask = &r->b->nodes[node->vector ? lane_of (r, node->arg[1], 0) : ir_u64 (r->b, 1)];
  if (mask->op != IR_CONST)
    rewriter_fail (r, NULL);
  else if (mask->imm >> IR_NEST_FEW_LANES)
    access_many (r, ref, mask->imm);
  else
    for (uint32_t lane = 0; lane < IR_NEST_FEW_LANES; lane++)
      if (mask->imm >> lane & 1)
        r->nodes[ref].loaded[lane] = access_lane (r, node, lane);
}

static void
put_lane (struct rewriter *r, uint32_t reg, uint32_t lane, ir_ref value)
{
  if (lane >= IR_NEST_FEW_LANES || reg == IR_LANE_ID_REGISTER)
    rewriter_fail (r, NULL);
  else
    r->written[slots_lane_cell (r, reg, lane)] = value;
}

static bool
may_drop (const struct rewriter *r, uint32_t reg, uint32_t lane)
{
  return r->in_callee && is_scratch (reg) && lane >= r->frame->lanes[reg];
}

static void
put_word (struct rewriter *r, uint32_t word, ir_ref value)
{
  if (word >= IR_FIRST_SCALAR_WORD)
    r->written[ir_cell_of_word (word)] = value;
  else if (!may_drop (r, word / IR_LANES, word % IR_LANES))
    put_lane (r, word / IR_LANES, word % IR_LANES, value);
}

static void
put (struct rewriter *r, const struct ir_node *node)
{
  if (!node->vector)
    {
      const ir_ref value = lane_of (r, node->arg[0], 0);
      put_word (r, node->imm, node->wide ? facts_op (r, IR_LO, value, 0, 0) : value);
      if (node->wide)
        put_word (r, ir_upper_word (node->imm), facts_op (r, IR_HI, value, 0, 0));
      return;
    }
  const struct rewritten *source = &r->nodes[node->arg[0]];
  const uint32_t lanes = source->restores && source->reg == node->imm ? r->frame->lanes[node->imm]
                                                                      : ir_changed_lanes (r->block->nodes, node);
  for (uint32_t lane = 0; lane < lanes && !r->failed && !may_drop (r, node->imm, lane); lane++)
    put_lane (r, node->imm, lane, lane_of (r, node->arg[0], lane));
}

/* The caller of a nest sees to it that the stack is large enough.  */
static void
check_stack_pointer (struct rewriter *r)
{
  const uint32_t cell = IR_VECTOR_REGISTERS + IR_STACK_POINTER;
  int32_t offset;
  if (facts_frame_offset (r,
                          facts_op (r, IR_PACK, r->written[cell] ?: facts_read (r, cell),
                                    r->written[cell + 1] ?: facts_read (r, cell + 1), 0),
                          &offset))
    facts_rely_on (r, offset, 1);
  else
    rewriter_fail (r, NULL);
}

static void
rewrite_nodes (struct rewriter *r)
{
  const struct ir_block *block = r->block;
  bool moves_stack = false;
  for (uint32_t i = 1; i < block->node_count && !r->failed; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      if (!ir_nest_admits (node) || r->b->count > MAX_NEW_NODES)
        rewriter_fail (r, NULL);
      else if (i >= block->first_put)
        put (r, node);
      else if (node->op == IR_LOAD || node->op == IR_STORE)
        access_lanes (r, i);
      moves_stack |= node->op == IR_OVERFLOW_IF;
    }
  if (moves_stack)
    check_stack_pointer (r);
}

static struct ir_block *
finish (struct rewriter *r, ir_ref value)
{
  struct ir_builder *b = r->b;
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    if (r->written[cell])
      {
        r->facts->cells[cell] = facts_about (r, r->written[cell]);
        if (cell < IR_VECTOR_REGISTERS)
          b->vector[cell] = ir_insert (b, ir_get_vector (b, cell), 0, r->written[cell]);
        else
          b->scalar[cell - IR_VECTOR_REGISTERS] = r->written[cell];
      }
  struct ir_block exit = *r->block;
  exit.value = value;
  return must_have (ir_finish (b, &exit));
}

struct ir_block *
frame_rewrite (struct frame *frame, const struct ir_block *block, int64_t offset, bool in_callee, struct facts *facts)
{
  static const ir_register_shapes lane_ids
      = { [IR_LANE_ID_REGISTER] = { .stride = 1, .lanes = IR_LANES, .from_zero = true } };
  static struct rewriter rewriter;
  struct rewriter *r = memset (&rewriter, 0, offsetof (struct rewriter, shapes));
  memset (r->nodes, 0, block->node_count * sizeof *r->nodes);
  r->frame = frame;
  r->b = &frame->builder;
  r->block = block;
  r->offset = offset;
  r->in_callee = in_callee;
  r->facts = facts;
  r->failed = block->event != IR_CONTINUE;
  ir_begin (r->b);
  ir_block_shapes (block, lane_ids, r->shapes);

  rewrite_nodes (r);
  const ir_ref value = lane_of (r, block->value, 0);
  return r->failed ? NULL : finish (r, value);
}
