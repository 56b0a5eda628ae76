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

/* Returns a stand-in for a value like NODE.  */
static ir_ref
fail (struct rewriter *r, const struct ir_node *node)
{
  r->failed = true;
  return ir_const (r->b, node && node->wide, 0);
}

static uint32_t
word_cell (struct rewriter *r, int32_t offset)
{
  struct frame *frame = r->frame;
  uint32_t slot = 0;
  while (slot < frame->slot_count && frame->slots[slot].offset != (offset & -8))
    slot++;
  if (slot == frame->slot_limit)
    {
      fail (r, NULL);
      return FRAME_POINTER_CELL;
    }
  if (slot == frame->slot_count)
    frame->slots[frame->slot_count++] = (struct frame_slot){ .offset = offset & -8 };
  const uint32_t half = offset >> 2 & 1;
  frame->slots[slot].kept[half] |= offset < 0 || !r->in_callee;
  facts_rely_on (r, offset, 4);
  return frame_slot_cell (slot) + half;
}

/* Forget the saved lanes that lie in BYTES bytes from OFFSET.  Returns whether there were any.  */
static bool
drop_saved_lanes (struct rewriter *r, int32_t offset, int32_t bytes)
{
  bool any = false;
  for (uint32_t word = 0; word < 2 * r->frame->slot_count; word++)
    {
      struct fact *fact = &r->facts->cells[frame_slot_cell (word / 2) + word % 2];
      const int32_t start = r->frame->slots[word / 2].offset + 4 * (int32_t)(word % 2);
      if (fact->kind == FACT_SAVED_LANES && start < offset + bytes && offset < start + VECTOR_BYTES - 4)
        {
          *fact = (struct fact){ FACT_NONE, 0 };
          any = true;
        }
    }
  return any;
}

static ir_ref
read_word (struct rewriter *r, int32_t offset)
{
  if (drop_saved_lanes (r, offset, 4))
    return fail (r, NULL);
  const uint32_t cell = word_cell (r, offset);
  return r->written[cell] ?: facts_read (r, cell);
}

static void
write_word (struct rewriter *r, int32_t offset, ir_ref value)
{
  drop_saved_lanes (r, offset, 4);
  r->written[word_cell (r, offset)] = value;
}

/* With DATA a store.  */
static ir_ref
access_frame (struct rewriter *r, const struct ir_node *node, int32_t offset, ir_ref data)
{
  struct ir_builder *b = r->b;
  const uint32_t bytes = 1U << node->access.log2_size, shift = 8 * (offset & 3);
  if (offset & (bytes - 1) & 3)
    return fail (r, node);
  if (bytes == 8 && !data)
    {
      const ir_ref low = read_word (r, offset);
      return facts_op (r, IR_PACK, low, read_word (r, offset + 4), 0);
    }
  if (bytes == 8)
    {
      write_word (r, offset, facts_op (r, IR_LO, data, 0, 0));
      write_word (r, offset + 4, facts_op (r, IR_HI, data, 0, 0));
      return 0;
    }
  const uint32_t bits = (uint32_t)((UINT64_C (1) << 8 * bytes) - 1);
  if (!data)
    return ir_op_imm (b, IR_AND, ir_op_imm (b, IR_SHR, read_word (r, offset & -4), shift), bits);
  if (bytes < 4)
    data = ir_op2 (b, IR_OR, ir_op_imm (b, IR_AND, read_word (r, offset & -4), ~(bits << shift)),
                   ir_op_imm (b, IR_SHL, ir_op_imm (b, IR_AND, data, bits), shift));
  write_word (r, offset & -4, data);
  return 0;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the size of a block.  */
static ir_ref lane_of (struct rewriter *r, ir_ref ref, uint32_t lane);

static ir_ref
get (struct rewriter *r, const struct ir_node *node)
{
  const uint32_t cell = ir_cell_of_word (node->imm);
  if (cell == IR_NO_CELL)
    return fail (r, node);
  const ir_ref low = facts_read (r, cell);
  return node->wide ? facts_op (r, IR_PACK, low, facts_read (r, cell + 1), 0) : low;
}

/* The carries out of a vector of stack addresses are the same in all lanes.  */
static ir_ref
ballot (struct rewriter *r, const struct ir_node *node)
{
  const struct ir_node *carry = &r->block->nodes[node->arg[0]];
  int32_t offset;
  if (carry->op != IR_CARRY || !r->shapes[node->arg[0]].affine
      || !facts_frame_offset (r, facts_op (r, IR_ADD, lane_of (r, carry->arg[0], 0), lane_of (r, carry->arg[1], 0), 0),
                              &offset)
      || r->shapes[carry->arg[0]].stride + r->shapes[carry->arg[1]].stride != 4)
    return fail (r, node);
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
      return lane == 0 ? facts_read (r, node->imm) : fail (r, node);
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
      return (r->nodes[ref].lanes ? r->nodes[ref].lanes[lane] : 0) ?: fail (r, node);
    default:
      break;
    }
  if (node->op >= IR_LANEWISE_OPS)
    return fail (r, node);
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
    return fail (r, node);
  /* Other lanes are not remembered, so they are followed only where that cannot branch out.  */
  if (lane > 0 && node->vector)
    return node->op < IR_LANEWISE_OPS ? fail (r, node) : rewrite_lane (r, ref, lane);
  if (!r->nodes[ref].first_lane)
    r->nodes[ref].first_lane = rewrite_lane (r, ref, 0);
  return r->nodes[ref].first_lane;
}
/* NOLINTEND(misc-no-recursion) */

static const struct ir_node *
apart_from_first_lane (const struct rewriter *r, ir_ref ref)
{
  const struct ir_node *node = &r->block->nodes[ref];
  return node->op == IR_INSERT && node->imm == 0 ? &r->block->nodes[node->arg[0]] : node;
}

static bool
is_scratch (uint64_t reg)
{
  return reg >= FIRST_SCRATCH_REGISTER && reg <= LAST_SCRATCH_REGISTER;
}

static void
save_register (struct rewriter *r, const struct ir_node *store, int32_t offset)
{
  const struct ir_node *source = apart_from_first_lane (r, store->arg[2]);
  if (source->op != IR_GET_VECTOR || is_scratch (source->imm))
    fail (r, NULL);
  drop_saved_lanes (r, offset, VECTOR_BYTES);
  write_word (r, offset, lane_of (r, store->arg[2], 0));
  const uint32_t cell = word_cell (r, offset + 4);
  r->written[cell] = 0;
  r->facts->cells[cell] = (struct fact){ FACT_SAVED_LANES, (int32_t)source->imm };
}

static void
restore_register (struct rewriter *r, struct rewritten *load, int32_t offset)
{
  const struct fact fact = r->facts->cells[word_cell (r, offset + 4)];
  if (fact.kind != FACT_SAVED_LANES)
    fail (r, NULL);
  drop_saved_lanes (r, offset, VECTOR_BYTES);
  *load = (struct rewritten){ .first_lane = read_word (r, offset), .restores = true, .reg = fact.value };
}

static void
access_lanes (struct rewriter *r, ir_ref ref)
{
  const struct ir_node *node = &r->block->nodes[ref], *mask = &r->b->nodes[lane_of (r, node->arg[1], 0)];
  const struct ir_shape shape = r->shapes[node->arg[0]];
  int32_t offset;
  if (mask->op != IR_CONST || node->access.log2_size != 2 || !shape.affine || shape.guarded || shape.stride != 4
      || !facts_frame_offset (r, lane_of (r, node->arg[0], 0), &offset) || offset < 0 || offset % 4 != 0)
    {
      fail (r, NULL);
      return;
    }
  facts_rely_on (r, offset, VECTOR_BYTES);
  if (mask->imm == UINT64_MAX)
    {
      if (node->op == IR_STORE)
        save_register (r, node, offset);
      else
        restore_register (r, &r->nodes[ref], offset);
      return;
    }
  if (node->op == IR_LOAD)
    r->nodes[ref].lanes = allocate (IR_LANES, sizeof (ir_ref));
  for (uint32_t lane = 0; lane < IR_LANES; lane++, offset += 4)
    if (mask->imm >> lane & 1 && node->op == IR_LOAD)
      r->nodes[ref].lanes[lane] = read_word (r, offset);
    else if (mask->imm >> lane & 1)
      write_word (r, offset, lane_of (r, node->arg[2], lane));
}

static void
access_scalar (struct rewriter *r, ir_ref ref)
{
  const struct ir_node *node = &r->block->nodes[ref];
  const ir_ref address = lane_of (r, node->arg[0], 0), data = lane_of (r, node->arg[2], 0);
  int32_t offset;
  if (facts_frame_offset (r, address, &offset))
    r->nodes[ref].first_lane = access_frame (r, node, offset, data);
  else if (data && r->in_callee)
    fail (r, NULL); /* It would need a checkpoint in the callee.  */
  else
    r->nodes[ref].first_lane = ir_memory (r->b, node->op, node->access, address, 0, data, 0);
}

static void
put (struct rewriter *r, const struct ir_node *node)
{
  const uint32_t cell = node->vector ? node->imm : ir_cell_of_word (node->imm);
  if (node->vector || cell == IR_NO_CELL)
    {
      const uint64_t reg = node->vector ? node->imm : node->imm / IR_LANES;
      const struct rewritten *source = &r->nodes[node->arg[0]];
      if (!r->in_callee || !(is_scratch (reg) || (node->vector && source->restores && source->reg == reg)))
        fail (r, NULL);
    }
  if (cell == IR_LANE_ID_REGISTER || (node->wide && cell + 1 == IR_LANE_ID_REGISTER))
    fail (r, NULL);
  if (cell == IR_NO_CELL)
    return;
  const ir_ref value = lane_of (r, node->arg[0], 0);
  r->written[cell] = node->wide ? facts_op (r, IR_LO, value, 0, 0) : value;
  if (node->wide)
    r->written[cell + 1] = facts_op (r, IR_HI, value, 0, 0);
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
    fail (r, NULL);
}

static void
rewrite_nodes (struct rewriter *r)
{
  const struct ir_block *block = r->block;
  bool moves_stack = false;
  for (uint32_t i = 1; i < block->node_count && !r->failed; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      if (!ir_nest_admits (node) || (node->vector && !r->in_callee) || r->b->count > MAX_NEW_NODES)
        fail (r, NULL);
      else if (i >= block->first_put)
        put (r, node);
      else if (node->op == IR_LOAD || node->op == IR_STORE)
        (node->vector ? access_lanes : access_scalar) (r, i);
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
      = { [IR_LANE_ID_REGISTER] = { .stride = 1, .affine = true, .from_zero = true } };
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
  for (uint32_t i = 0; i < block->node_count; i++)
    free (r->nodes[i].lanes);
  return r->failed ? NULL : finish (r, value);
}
