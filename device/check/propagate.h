/* propagate.h - The part of instrument_block that follows undefined data through operations and registers.  */
#pragma once
#include "device/ir/build.h"

enum
{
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

static inline ir_ref
any (struct pass *p, ir_ref shadow)
{
  return IMM (NE, shadow, 0);
}

static inline ir_ref
no_shadow (struct pass *p, const struct ir_node *node)
{
  return ir_const (p->b, node->wide || node->vector, 0);
}

/* The shadow of NODE, which has no effect.  */
ir_ref propagate (struct pass *p, const struct ir_node *node);

/* Note the shadow of the register that NODE writes.  propagate_finish emits a put for each slot that was noted.  */
void propagate_put (struct pass *p, const struct ir_node *node);
void propagate_finish (struct pass *p);
