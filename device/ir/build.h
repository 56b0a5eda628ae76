/* build.h - Build an IR block, simplifying it on the way.

   A scalar may stand wherever a vector is expected, and means the same value in every lane.  An operation whose
   operands are all scalars gives a scalar.  */
#pragma once
#include "device/ir/ir.h"

struct ir_builder
{
  uint32_t count;
  ir_ref scalar[IR_SCALAR_REGISTERS], vector[IR_VECTOR_REGISTERS]; /* What has been written so far.  */
  ir_ref by_hash[2 * IR_MAX_NODES];
  ir_ref low_half[IR_MAX_NODES];
  struct ir_node nodes[IR_MAX_NODES];
  uint32_t reserved; /* Makes blocks end this many nodes sooner.  */
};

void ir_begin (struct ir_builder *b);

/* True once the block should end, to leave room for one more instruction and the register writes.  */
bool ir_nearly_full (const struct ir_builder *b);

/* Drop dead nodes and return a block from malloc, or NULL.  EXIT gives its control flow.  */
struct ir_block *ir_finish (struct ir_builder *b, const struct ir_block *exit);

/* Add NODE as it is, unless an equal pure node exists.  */
ir_ref ir_intern (struct ir_builder *b, struct ir_node node);
ir_ref ir_splat (struct ir_builder *b, ir_ref value);

ir_ref ir_const (struct ir_builder *b, bool wide, uint64_t value);
ir_ref ir_code_address (struct ir_builder *b, uint64_t offset);
ir_ref ir_lane_id (struct ir_builder *b);
bool ir_is_const (const struct ir_builder *b, ir_ref value, uint64_t constant);

ir_ref ir_get_word (struct ir_builder *b, uint32_t word, bool wide);
ir_ref ir_get_scalar (struct ir_builder *b, uint32_t reg);
ir_ref ir_get_vector (struct ir_builder *b, uint32_t reg);

/* OP is IR_LOAD, IR_STORE or IR_ATOMIC.  Without MASK the access is scalar.  */
ir_ref ir_memory (struct ir_builder *b, enum ir_op op, struct ir_access access, ir_ref address, ir_ref mask,
                  ir_ref data, ir_ref expected);

/* The rest are in fold.c.  */

/* An operation of ops.def.  */
ir_ref ir_op3 (struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z);
ir_ref ir_select (struct ir_builder *b, ir_ref flag, ir_ref if_set, ir_ref if_clear);
ir_ref ir_extract (struct ir_builder *b, ir_ref vector, uint32_t lane);
ir_ref ir_insert (struct ir_builder *b, ir_ref vector, uint32_t lane, ir_ref value);
ir_ref ir_permute (struct ir_builder *b, ir_ref vector, ir_ref lanes);
ir_ref ir_ballot (struct ir_builder *b, ir_ref flags);
ir_ref ir_unballot (struct ir_builder *b, ir_ref mask);

/* X + Y + CARRY or X - Y - CARRY on 32 bits, with the carry out in *CARRY_OUT.  When CARRY came from the low halves,
   the two steps become one 64-bit operation.  */
ir_ref ir_add_with_carry (struct ir_builder *b, bool subtract, ir_ref x, ir_ref y, ir_ref carry, ir_ref *carry_out);

/* Operand INDEX of VALUE as its maker passed it, that is, without the splat.  */
static inline ir_ref
ir_operand (const struct ir_builder *b, ir_ref value, uint32_t index)
{
  const ir_ref arg = b->nodes[value].arg[index];
  return b->nodes[arg].op == IR_SPLAT ? b->nodes[arg].arg[0] : arg;
}

static inline ir_ref
ir_op1 (struct ir_builder *b, enum ir_op op, ir_ref x)
{
  return ir_op3 (b, op, x, 0, 0);
}

static inline ir_ref
ir_op2 (struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
  return ir_op3 (b, op, x, y, 0);
}

/* The second operand is a constant as wide as X.  */
static inline ir_ref
ir_op_imm (struct ir_builder *b, enum ir_op op, ir_ref x, uint64_t constant)
{
  return ir_op2 (b, op, x, ir_const (b, b->nodes[x].wide, constant));
}

static inline ir_ref
ir_u32 (struct ir_builder *b, uint32_t value)
{
  return ir_const (b, false, value);
}

static inline ir_ref
ir_u64 (struct ir_builder *b, uint64_t value)
{
  return ir_const (b, true, value);
}

static inline ir_ref
ir_zero_extend (struct ir_builder *b, ir_ref x)
{
  return ir_op_imm (b, IR_PACK, x, 0);
}

static inline ir_ref
ir_sign_extend (struct ir_builder *b, ir_ref x)
{
  return ir_op2 (b, IR_PACK, x, ir_op_imm (b, IR_SAR, x, 31));
}

static inline ir_ref
ir_not_flag (struct ir_builder *b, ir_ref flag)
{
  return ir_op_imm (b, IR_XOR, flag, 1);
}
