/* operands.c - Read and write registers and constants.  */
#include "device/ir/evaluate.h"
#include "device/lift/lifter.h"

ir_ref
lift_reject (struct lifter *l)
{
  l->rejected = true;
  return ir_u32 (l->b, 0);
}

ir_ref
lift_float (struct ir_builder *b, ir_ref like, double value)
{
  return b->nodes[like].wide ? ir_u64 (b, ir_bits64 (value)) : ir_u32 (b, ir_bits32 ((float)value));
}

ir_ref
lift_narrow (struct ir_builder *b, ir_ref value, uint32_t bits, bool is_signed)
{
  if (is_signed)
    return ir_op_imm (b, IR_SAR, ir_op_imm (b, IR_SHL, value, 32 - bits), 32 - bits);
  return ir_op_imm (b, IR_AND, value, (UINT64_C (1) << bits) - 1);
}

static bool
is_vector_register (uint32_t number)
{
  return number >= GCN_V0 && number < GCN_V0 + IR_FIRST_SHADOW_REGISTER;
}

ir_ref
lift_read_all_lanes (struct lifter *l, uint32_t number)
{
  return is_vector_register (number) ? ir_get_vector (l->b, number - GCN_V0) : lift_reject (l);
}

/* Looks through a write that was made under the same mask.  */
static ir_ref
read_vector (struct lifter *l, uint32_t number)
{
  const ir_ref value = lift_read_all_lanes (l, number);
  if (l->first_lane_only)
    return ir_extract (l->b, value, 0);
  const struct ir_node *node = &l->b->nodes[value];
  return node->op == IR_SELECT && node->arg[0] == ir_unballot (l->b, l->active) ? ir_operand (l->b, value, 1) : value;
}

static ir_ref
read_register (struct lifter *l, uint32_t number, bool wide)
{
  struct ir_builder *b = l->b;
  if (number >= GCN_V0)
    return wide ? ir_op2 (b, IR_PACK, read_vector (l, number), read_vector (l, number + 1)) : read_vector (l, number);
  if (number + wide >= GCN_ZERO)
    return ir_zero_extend (b, lift_reject (l));
  return wide ? ir_op2 (b, IR_PACK, ir_get_scalar (b, number), ir_get_scalar (b, number + 1))
              : ir_get_scalar (b, number);
}

static uint64_t
inline_float (uint32_t number, enum gcn_type type, bool wide)
{
  /* The last is 1 / (2 pi), as the hardware rounds it.  */
  static const double values[] = { 0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3 };
  const double value = values[number - GCN_FIRST_FLOAT];
  return wide ? ir_bits64 (value) : type == GCN_F16 ? ir_to_half (value) : ir_bits32 ((float)value);
}

static ir_ref
read_condition (struct lifter *l, uint32_t number)
{
  if (number == GCN_SCC)
    return ir_get_scalar (l->b, LIFT_SCC);
  if (number == GCN_VCCZ || number == GCN_EXECZ)
    return ir_op_imm (l->b, IR_EQ, read_register (l, number == GCN_VCCZ ? GCN_VCC : GCN_EXEC, true), 0);
  return lift_reject (l);
}

static ir_ref
read_bits (struct lifter *l, uint32_t number, enum gcn_type type)
{
  struct ir_builder *b = l->b;
  const bool wide = type == GCN_U64 || type == GCN_I64 || type == GCN_F64;
  if (number < GCN_ZERO || number >= GCN_V0)
    return read_register (l, number, wide);
  if (number <= GCN_MINUS_SIXTEEN)
    return ir_const (b, wide, number <= GCN_SIXTY_FOUR ? number - GCN_ZERO : GCN_SIXTY_FOUR - (uint64_t)number);
  if (number >= GCN_FIRST_FLOAT && number <= GCN_LAST_FLOAT)
    return ir_const (b, wide, inline_float (number, type, wide));
  if (number == GCN_LITERAL)
    return ir_const (b, wide,
                     type == GCN_F64   ? (uint64_t)l->in.literal << 32
                     : type == GCN_I64 ? (uint64_t)(int32_t)l->in.literal
                                       : l->in.literal);
  if ((number == GCN_SHARED_BASE || number == GCN_PRIVATE_BASE) && wide)
    return ir_op2 (b, IR_PACK, ir_u32 (b, 0),
                   ir_get_scalar (b, number == GCN_SHARED_BASE ? LIFT_LDS_APERTURE : LIFT_PRIVATE_APERTURE));
  const ir_ref condition = read_condition (l, number);
  return wide ? ir_zero_extend (b, condition) : condition;
}

static ir_ref
read_flags (struct lifter *l, uint32_t number)
{
  struct ir_builder *b = l->b;
  if (number == GCN_SCC)
    return read_condition (l, number);
  ir_ref mask = number < GCN_V0 ? read_bits (l, number, GCN_U64) : lift_reject (l);
  if (l->first_lane_only)
    return ir_op_imm (b, IR_AND, ir_op1 (b, IR_LO, mask), 1);
  /* Whoever wrote the mask cleared its inactive lanes, which do not matter here.  */
  const struct ir_node *node = &b->nodes[mask];
  if (node->op == IR_AND && (node->arg[0] == l->active || node->arg[1] == l->active))
    mask = node->arg[node->arg[0] == l->active];
  return ir_unballot (b, mask);
}

ir_ref
lift_read (struct lifter *l, uint32_t number, enum gcn_type type)
{
  return type == GCN_FLAG ? read_flags (l, number) : read_bits (l, number, type);
}

static void
write_register (struct lifter *l, uint32_t number, ir_ref value)
{
  struct ir_builder *b = l->b;
  if (is_vector_register (number))
    {
      const ir_ref old = ir_get_vector (b, number - GCN_V0);
      b->vector[number - GCN_V0] = ir_is_const (b, l->active, 1)
                                       ? ir_insert (b, old, 0, ir_extract (b, value, 0))
                                       : ir_select (b, ir_unballot (b, l->active), value, old);
    }
  else if (number < GCN_ZERO && !b->nodes[value].vector)
    b->scalar[number] = value;
  else
    lift_reject (l);
}

void
lift_write (struct lifter *l, uint32_t number, ir_ref value)
{
  if (number == GCN_NO_OPERAND)
    return;
  if (!l->b->nodes[value].wide)
    {
      write_register (l, number, value);
      return;
    }
  write_register (l, number, ir_op1 (l->b, IR_LO, value));
  write_register (l, number + 1, ir_op1 (l->b, IR_HI, value));
}
