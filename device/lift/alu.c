/* alu.c - What all arithmetic instructions share: operand types, modifiers, results and flags.  */
#include "device/lift/lifter.h"

static const uint8_t narrow_bits[GCN_FLAG + 1]
    = { [GCN_I8] = 8, [GCN_U16] = 16, [GCN_I16] = 16, [GCN_U24] = 24, [GCN_I24] = 24 };

static uint32_t
selection_bits (uint32_t select)
{
  return select < GCN_SELECT_WORD_0 ? 8 : 16;
}

static uint32_t
selection_shift (uint32_t select)
{
  return select % GCN_SELECT_WORD_0 * selection_bits (select);
}

static ir_ref
read_source (struct lifter *l, uint32_t index)
{
  struct ir_builder *b = l->b;
  const struct gcn_instruction *in = &l->in;
  const enum gcn_type type = in->opcode->operand[index];
  if (type == GCN_NO)
    return 0;

  const bool moved = in->dpp && index == 0, selected = in->source_select[index] != GCN_SELECT_DWORD;
  const bool absolute = in->absolute >> index & 1, negate = in->negate >> index & 1;
  const bool wide = type == GCN_U64 || type == GCN_I64 || type == GCN_F64;
  if ((wide && (moved || selected)) || ((absolute || negate) && !lift_is_float (type)))
    lift_reject (l);

  ir_ref value = moved && !wide ? lift_dpp_source (l) : lift_read (l, in->source[index], type);
  if (selected)
    value = lift_narrow (b, ir_op_imm (b, IR_SHR, value, selection_shift (in->source_select[index])),
                         selection_bits (in->source_select[index]), in->sign_extend >> index & 1);
  if (narrow_bits[type])
    value = lift_narrow (b, value, narrow_bits[type], lift_is_signed (type));
  /* Half precision is computed in double precision, which is wide enough to round correctly.  */
  if (type == GCN_F16)
    value = ir_op1 (b, IR_F16_TO_F64, value);
  if (absolute)
    value = ir_op1 (b, IR_FABS, value);
  return negate ? ir_op1 (b, IR_FNEG, value) : value;
}

/* NaN becomes 0.  */
static ir_ref
clamp_to_unit (struct ir_builder *b, ir_ref value)
{
  const ir_ref zero = lift_float (b, value, 0), one = lift_float (b, value, 1);
  return ir_select (b, ir_op2 (b, IR_FLT, zero, value), ir_select (b, ir_op2 (b, IR_FLT, value, one), value, one),
                    zero);
}

/* Put VALUE in part of the result register.  */
static ir_ref
place (struct lifter *l, ir_ref value, uint32_t select, enum gcn_unused_bits unused)
{
  struct ir_builder *b = l->b;
  const uint32_t bits = selection_bits (select), shift = selection_shift (select);
  value = ir_op_imm (b, IR_SHL, lift_narrow (b, value, bits, unused == GCN_UNUSED_SEXT), shift);
  if (unused != GCN_UNUSED_PRESERVE)
    return value;
  const ir_ref old = lift_read (l, l->in.result, GCN_U32);
  return ir_op2 (b, IR_OR, value, ir_op_imm (b, IR_AND, old, ~(((1U << bits) - 1) << shift)));
}

static ir_ref
format_result (struct lifter *l, ir_ref value)
{
  struct ir_builder *b = l->b;
  const struct gcn_instruction *in = &l->in;
  const enum gcn_type type = in->opcode->result;
  /* Whether the output scale applies depends on floating-point modes that the device does not have.  */
  if (in->output_scale || (in->clamp && !lift_is_float (type)))
    lift_reject (l);
  if (in->clamp)
    value = clamp_to_unit (b, value);

  if (type == GCN_F16 || type == GCN_F16_LO)
    value = ir_op1 (b, IR_F_TO_F16, value);
  const bool is_short = type == GCN_F16 || type == GCN_U16 || type == GCN_I16;
  if (type == GCN_F16_LO || (is_short && l->generation >= GCN_GFX10 && in->result_select == GCN_SELECT_DWORD))
    value = place (l, value, GCN_SELECT_WORD_0, GCN_UNUSED_PRESERVE);
  else if (is_short)
    value = place (l, value, GCN_SELECT_WORD_0, GCN_UNUSED_PAD);
  if (type == GCN_U32 && b->nodes[value].wide)
    value = ir_op1 (b, IR_LO, value);
  if (in->result_select == GCN_SELECT_DWORD)
    return value;
  return b->nodes[value].wide ? lift_reject (l) : place (l, value, in->result_select, in->result_unused);
}

static void
write_scalar_outputs (struct lifter *l, ir_ref result)
{
  const struct gcn_opcode *opcode = l->in.opcode;
  if (opcode->flag != GCN_FLAG_NO)
    l->b->scalar[LIFT_SCC] = opcode->flag == GCN_FLAG_OUT ? l->flag : ir_op_imm (l->b, IR_NE, result, 0);
  if (result)
    lift_write (l, l->in.result, opcode->flag == GCN_FLAG_EXEC ? l->active : result);
  if (opcode->flag == GCN_FLAG_EXEC)
    lift_write (l, GCN_EXEC, result);
}

static void
write_vector_outputs (struct lifter *l, ir_ref result)
{
  struct ir_builder *b = l->b;
  if (result)
    lift_write (l, l->in.result, result);
  if (l->in.opcode->flag == GCN_FLAG_NO)
    return;
  const ir_ref mask
      = l->first_lane_only ? ir_zero_extend (b, l->flag) : ir_op2 (b, IR_AND, ir_ballot (b, l->flag), l->active);
  lift_write (l, l->in.flag_result, mask);
  if (l->in.opcode->flag == GCN_FLAG_EXEC)
    lift_write (l, GCN_EXEC, mask);
}

void
lift_alu (struct lifter *l, alu_emitter *emit)
{
  const ir_ref x = read_source (l, 0);
  const ir_ref y = read_source (l, 1);
  const ir_ref z = read_source (l, 2);
  ir_ref result = emit (l, x, y, z);
  if (result)
    result = format_result (l, result);
  if (l->in.opcode->encoding < GCN_VOP1)
    write_scalar_outputs (l, result);
  else
    write_vector_outputs (l, result);
}
