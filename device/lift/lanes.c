/* lanes.c - The meanings of instructions that move values between lanes.  */
#include "device/lift/lifter.h"

/* VALUE in the lane that LANE names.  */
static ir_ref
value_in_lane (struct ir_builder *b, ir_ref value, ir_ref lane)
{
  if (b->nodes[lane].op == IR_CONST)
    return ir_extract (b, value, b->nodes[lane].imm % IR_LANES);
  return ir_extract (b, ir_permute (b, value, lane), 0);
}

static ir_ref
read_scalar_source (struct lifter *l, uint32_t index)
{
  return l->in.source[index] < GCN_V0 ? lift_read (l, l->in.source[index], GCN_U32) : lift_reject (l);
}

static void
read_lane (struct lifter *l, ir_ref lane)
{
  if (l->in.dpp || l->in.source_select[0] != GCN_SELECT_DWORD)
    lift_reject (l);
  lift_write (l, l->in.result - GCN_V0, value_in_lane (l->b, lift_read_all_lanes (l, l->in.source[0]), lane));
}

void
emit_read_lane (struct lifter *l)
{
  read_lane (l, read_scalar_source (l, 1));
}

/* With no lane active, the count is 64, which names lane 0.  */
void
emit_read_first_lane (struct lifter *l)
{
  read_lane (l, ir_op1 (l->b, IR_LO, ir_op1 (l->b, IR_CTZ, l->active)));
}

void
emit_write_lane (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const ir_ref value = read_scalar_source (l, 0), lane = ir_op_imm (b, IR_AND, read_scalar_source (l, 1), IR_LANES - 1);
  const ir_ref old = lift_read_all_lanes (l, l->in.result);
  b->vector[l->in.result - GCN_V0] = b->nodes[lane].op == IR_CONST
                                         ? ir_insert (b, old, b->nodes[lane].imm, value)
                                         : ir_select (b, ir_op2 (b, IR_EQ, ir_lane_id (b), lane), value, old);
}

/* Whether the lane that each lane reads from is active.  */
static ir_ref
source_is_active (struct lifter *l, ir_ref lanes)
{
  return ir_permute (l->b, ir_unballot (l->b, l->active), lanes);
}

static void
write_permuted (struct lifter *l, uint32_t source, ir_ref lanes)
{
  const ir_ref moved = ir_permute (l->b, lift_read_all_lanes (l, source), lanes);
  lift_write (l, l->in.result, ir_select (l->b, source_is_active (l, lanes), moved, ir_u32 (l->b, 0)));
}

void
emit_backward_permute (struct lifter *l)
{
  const ir_ref bytes = ir_op_imm (l->b, IR_ADD, lift_read (l, l->in.source[0], GCN_U32), l->in.offset);
  ir_ref lanes = ir_op_imm (l->b, IR_SHR, bytes, 2);
  /* These run a wave as two halves, which cannot see each other.  */
  if (l->generation >= GCN_GFX10)
    lanes = ir_op2 (l->b, IR_OR, ir_op_imm (l->b, IR_AND, lanes, 31), ir_op_imm (l->b, IR_AND, ir_lane_id (l->b), 32));
  write_permuted (l, l->in.source[1], lanes);
}

/* Two bits of PATTERN for each lane of a quad say where in the quad it reads.  */
static ir_ref
quad_permutation (struct ir_builder *b, uint32_t pattern)
{
  const ir_ref lane = ir_lane_id (b);
  const ir_ref shift = ir_op_imm (b, IR_SHL, ir_op_imm (b, IR_AND, lane, 3), 1);
  const ir_ref choice = ir_op_imm (b, IR_AND, ir_op2 (b, IR_SHR, ir_u32 (b, pattern), shift), 3);
  return ir_op2 (b, IR_OR, ir_op_imm (b, IR_AND, lane, ~3U), choice);
}

void
emit_swizzle (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const uint32_t pattern = l->in.offset;
  if (pattern >= 0xc000) /* Rotations and FFT orders.  */
    lift_reject (l);
  else if (pattern & 0x8000)
    write_permuted (l, l->in.source[0], quad_permutation (b, pattern & 0xff));
  else
    {
      const ir_ref kept = ir_op_imm (b, IR_AND, ir_lane_id (b), (pattern & 31) | 32);
      write_permuted (l, l->in.source[0],
                      ir_op_imm (b, IR_XOR, ir_op_imm (b, IR_OR, kept, pattern >> 5 & 31), pattern >> 10 & 31));
    }
}

#define IN_EVERY_ROW(lanes) ((lanes) * UINT64_C (0x0001000100010001))

/* Lane N reads lane (N & KEEP | (N + ADD) & ROTATE) + OFFSET ^ FLIP, if it is one of VALID.  */
struct dpp_pattern
{
  int32_t keep, add, rotate, offset, flip;
  uint64_t valid;
};

static struct dpp_pattern
dpp_pattern (uint32_t control)
{
  static const struct dpp_pattern whole_wave[] = {
    [0x00] = { 63, .offset = 1, .valid = UINT64_MAX >> 1 },   /* wave_shl */
    [0x04] = { 63, .offset = 1, .valid = UINT64_MAX },        /* wave_rol */
    [0x08] = { 63, .offset = -1, .valid = UINT64_MAX << 1 },  /* wave_shr */
    [0x0c] = { 63, .offset = -1, .valid = UINT64_MAX },       /* wave_ror */
    [0x10] = { 63, .flip = 15, .valid = UINT64_MAX },         /* row_mirror */
    [0x11] = { 63, .flip = 7, .valid = UINT64_MAX },          /* row_half_mirror */
    [0x12] = { 48, .offset = -1, .valid = UINT64_MAX << 16 }, /* row_bcast:15 */
    [0x13] = { 0, .offset = 31, .valid = UINT64_MAX << 32 },  /* row_bcast:31 */
  };
  const int32_t count = (int32_t)control & 15;
  if (control >= 0x130)
    return control - 0x130 < sizeof whole_wave / sizeof *whole_wave ? whole_wave[control - 0x130]
                                                                    : (struct dpp_pattern){ 0 };
  if (count == 0)
    return (struct dpp_pattern){ 0 };
  if (control < 0x110) /* row_shl */
    return (struct dpp_pattern){ 63, .offset = count, .valid = IN_EVERY_ROW (0xffff >> count) };
  if (control < 0x120) /* row_shr */
    return (struct dpp_pattern){ 63, .offset = -count, .valid = IN_EVERY_ROW (0xffff << count & 0xffff) };
  return (struct dpp_pattern){ 48, .add = -count, .rotate = 15, .valid = UINT64_MAX }; /* row_ror */
}

static ir_ref
dpp_lanes (struct ir_builder *b, const struct dpp_pattern *p)
{
  const ir_ref lane = ir_lane_id (b);
  const ir_ref rotated = ir_op_imm (b, IR_AND, ir_op_imm (b, IR_ADD, lane, p->add), p->rotate);
  const ir_ref placed = ir_op2 (b, IR_OR, ir_op_imm (b, IR_AND, lane, p->keep), rotated);
  return ir_op_imm (b, IR_XOR, ir_op_imm (b, IR_ADD, placed, p->offset), p->flip);
}

static uint64_t
enabled_lanes (const struct gcn_instruction *in)
{
  uint64_t lanes = 0;
  for (uint32_t lane = 0; lane < IR_LANES; lane++)
    lanes |= (uint64_t)(in->dpp_rows >> lane / 16 & in->dpp_banks >> lane / 4 % 4 & 1) << lane;
  return lanes;
}

ir_ref
lift_dpp_source (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const uint32_t control = l->in.dpp_control;
  const struct dpp_pattern pattern
      = control <= 0xff ? (struct dpp_pattern){ .valid = UINT64_MAX } : dpp_pattern (control);
  const bool crosses_rows = control >= 0x130 && control != 0x140 && control != 0x141;
  if (!pattern.valid || (crosses_rows && l->generation >= GCN_GFX10))
    return lift_reject (l);
  const ir_ref lanes = control <= 0xff ? quad_permutation (b, control) : dpp_lanes (b, &pattern);
  const ir_ref valid = ir_op_imm (b, IR_AND, ir_ballot (b, source_is_active (l, lanes)), pattern.valid);
  const ir_ref moved = ir_permute (b, lift_read_all_lanes (l, l->in.source[0]), lanes);

  l->first_lane_only = false;
  l->active = ir_op_imm (b, IR_AND, l->active, enabled_lanes (&l->in));
  if (l->in.dpp_zero_fill)
    return ir_select (b, ir_unballot (b, valid), moved, ir_u32 (b, 0));
  l->active = ir_op2 (b, IR_AND, l->active, valid);
  return moved;
}
