/* integer.c - The meanings of moves, comparisons and integer arithmetic.  */
#include "device/lift/lifter.h"

static ir_ref
widen (struct ir_builder *b, ir_ref value, bool is_signed)
{
  return is_signed ? ir_sign_extend (b, value) : ir_zero_extend (b, value);
}

ALU_EMITTER (first) { return x; }

ALU_EMITTER (second) { return y; }

ALU_EMITTER (first_if_flag) { return ir_select (l->b, z, x, y); }

ALU_EMITTER (second_if_flag) { return ir_select (l->b, z, y, x); }

/* The parameter is the IR operation.  A shift count or an exponent may be narrower than what it scales.  */
ALU_EMITTER (direct)
{
  if (y && l->b->nodes[x].wide && !l->b->nodes[y].wide)
    y = ir_zero_extend (l->b, y);
  return ir_op3 (l->b, l->parameter, x, y, z);
}

ALU_EMITTER (reversed) { return emit_direct (l, y, x, z); }

ALU_EMITTER (invert) { return ir_op_imm (l->b, IR_XOR, x, UINT64_MAX); }

ALU_EMITTER (not_second) { return emit_direct (l, x, emit_invert (l, y, 0, 0), 0); }

ALU_EMITTER (not_result) { return emit_invert (l, emit_direct (l, x, y, 0), 0, 0); }

/* With the clamp modifier, a carry or borrow gives LIMIT.  */
static ir_ref
saturate (struct lifter *l, ir_ref value, uint64_t limit)
{
  if (!l->in.clamp)
    return value;
  l->in.clamp = false;
  return ir_select (l->b, l->flag, ir_const (l->b, l->b->nodes[value].wide, limit), value);
}

ALU_EMITTER (add) { return saturate (l, ir_add_with_carry (l->b, false, x, y, z, &l->flag), UINT64_MAX); }

ALU_EMITTER (subtract) { return saturate (l, ir_add_with_carry (l->b, true, x, y, z, &l->flag), 0); }

ALU_EMITTER (subtract_from) { return emit_subtract (l, y, x, z); }

/* Without signed overflow, the result is below X just when Y pulls that way.  */
ALU_EMITTER (overflowing)
{
  struct ir_builder *b = l->b;
  const ir_ref result = ir_op2 (b, l->parameter, x, y), zero = ir_u32 (b, 0);
  const ir_ref pulls_down = l->parameter == IR_ADD ? ir_op2 (b, IR_LT_S, y, zero) : ir_op2 (b, IR_LT_S, zero, y);
  l->flag = ir_op2 (b, IR_XOR, ir_op2 (b, IR_LT_S, result, x), pulls_down);
  return result;
}

ALU_EMITTER (first_if)
{
  l->flag = ir_op2 (l->b, l->parameter, x, y);
  return ir_select (l->b, l->flag, x, y);
}

ALU_EMITTER (first_unless)
{
  l->flag = ir_not_flag (l->b, ir_op2 (l->b, l->parameter, x, y));
  return ir_select (l->b, l->flag, x, y);
}

ALU_EMITTER (absolute) { return ir_op2 (l->b, IR_MAX_S, x, ir_op2 (l->b, IR_SUB, ir_u32 (l->b, 0), x)); }

ALU_EMITTER (multiply_high)
{
  return ir_op1 (l->b, IR_HI, ir_op2 (l->b, IR_MUL, widen (l->b, x, l->parameter), widen (l->b, y, l->parameter)));
}

ALU_EMITTER (multiply_add) { return ir_op2 (l->b, IR_ADD, ir_op2 (l->b, IR_MUL, x, y), z); }

ALU_EMITTER (wide_multiply_add)
{
  return emit_add (l, ir_op2 (l->b, IR_MUL, widen (l->b, x, false), widen (l->b, y, false)), z, 0);
}

ALU_EMITTER (shift_then)
{
  const ir_ref count = l->b->nodes[x].wide ? widen (l->b, ir_op_imm (l->b, IR_AND, y, 7), false) : y;
  return ir_op2 (l->b, l->parameter, ir_op2 (l->b, IR_SHL, x, count), z);
}

ALU_EMITTER (add_then_shift) { return ir_op2 (l->b, IR_SHL, ir_op2 (l->b, IR_ADD, x, y), z); }

ALU_EMITTER (and_then_or) { return ir_op2 (l->b, IR_OR, ir_op2 (l->b, IR_AND, x, y), z); }

ALU_EMITTER (shift_short) { return ir_op2 (l->b, l->parameter, y, ir_op_imm (l->b, IR_AND, x, 15)); }

ALU_EMITTER (three_way) { return ir_op2 (l->b, l->parameter, ir_op2 (l->b, l->parameter, x, y), z); }

static ir_ref
find_bit (struct ir_builder *b, enum ir_op count_zeros, ir_ref bits)
{
  return ir_select (b, ir_op_imm (b, IR_EQ, bits, 0), ir_const (b, b->nodes[bits].wide, UINT64_MAX),
                    ir_op1 (b, count_zeros, bits));
}

ALU_EMITTER (find_bit) { return find_bit (l->b, l->parameter, x); }

ALU_EMITTER (count_sign_bits)
{
  const ir_ref signs = ir_op_imm (l->b, IR_SAR, x, l->b->nodes[x].wide ? 63 : 31);
  return find_bit (l->b, IR_CLZ, ir_op2 (l->b, IR_XOR, x, signs));
}

ALU_EMITTER (count_and_add) { return ir_op2 (l->b, IR_ADD, ir_op1 (l->b, IR_POPCOUNT, x), y); }

/* The parameter says which half of a lane mask X is.  */
ALU_EMITTER (count_below_lane)
{
  struct ir_builder *b = l->b;
  const ir_ref own_bit = ir_op2 (b, IR_SHL, ir_u64 (b, 1), ir_zero_extend (b, ir_lane_id (b)));
  const ir_ref below = ir_op1 (b, l->parameter, ir_op_imm (b, IR_SUB, own_bit, 1));
  return emit_count_and_add (l, ir_op2 (b, IR_AND, x, below), y, 0);
}

/* WIDTH bits of VALUE from bit OFFSET on; WIDTH is at most 32.  The parameter is the kind of right shift.  */
static ir_ref
extract_field (struct lifter *l, ir_ref value, ir_ref offset, ir_ref width)
{
  struct ir_builder *b = l->b;
  const ir_ref excess = ir_op2 (b, IR_SUB, ir_u32 (b, 32), width);
  const ir_ref at_top = ir_op2 (b, IR_SHL, ir_op2 (b, l->parameter, value, offset), excess);
  return ir_select (b, ir_op_imm (b, IR_EQ, width, 0), width, ir_op2 (b, l->parameter, at_top, excess));
}

ALU_EMITTER (field) { return extract_field (l, x, y, ir_op_imm (l->b, IR_AND, z, 31)); }

ALU_EMITTER (packed_field)
{
  const ir_ref width = lift_narrow (l->b, ir_op_imm (l->b, IR_SHR, y, 16), 7, false);
  return extract_field (l, x, y, ir_op_imm (l->b, IR_MIN_U, width, 32));
}

ALU_EMITTER (merge_bits) { return ir_op2 (l->b, IR_XOR, z, ir_op2 (l->b, IR_AND, x, ir_op2 (l->b, IR_XOR, y, z))); }

ALU_EMITTER (funnel_shift)
{
  struct ir_builder *b = l->b;
  return ir_op2 (b, IR_SHR, ir_op2 (b, IR_PACK, y, x), ir_zero_extend (b, ir_op_imm (b, IR_AND, z, 31)));
}

ALU_EMITTER (compare)
{
  static const struct
  {
    enum ir_op for_unsigned, for_signed, for_float;
    bool swap;
  } tests[] = {
    [IS_LT] = { IR_LT_U, IR_LT_S, IR_FLT, false }, [IS_GT] = { IR_LT_U, IR_LT_S, IR_FLT, true },
    [IS_LE] = { IR_LE_U, IR_LE_S, IR_FLE, false }, [IS_GE] = { IR_LE_U, IR_LE_S, IR_FLE, true },
    [IS_EQ] = { IR_EQ, IR_EQ, IR_FEQ, false },     [IS_NE] = { IR_NE, IR_NE, IR_FNE, false },
    [IS_ORDERED] = { .for_float = IR_FORDER },
  };
  const bool negated = l->parameter > IS_ORDERED;
  const typeof (*tests) *test = &tests[negated ? IS_NOT (l->parameter) : l->parameter];
  const enum gcn_type type = l->in.opcode->operand[0];
  const enum ir_op op = lift_is_float (type)    ? test->for_float
                        : lift_is_signed (type) ? test->for_signed
                                                : test->for_unsigned;
  l->flag = ir_op_imm (l->b, IR_XOR, test->swap ? ir_op2 (l->b, op, y, x) : ir_op2 (l->b, op, x, y), negated);
  return 0;
}
