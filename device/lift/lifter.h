/* lifter.h - What the parts of the lifter share.  */
#pragma once
#include "device/isa/decode.h"
#include "device/lift/lift.h"

struct lifter
{
  struct ir_builder *b;
  enum gcn_generation generation;
  struct ir_block exit;
  bool ended, lane_stacks;
  bool rejected; /* The instruction has an operand or modifier that cannot be executed.  */

  /* The instruction in hand.  */
  struct gcn_instruction in;
  uint32_t offset, parameter;
  ir_ref active;        /* The mask of lanes that it writes.  */
  bool first_lane_only; /* Then its vector operands are read as scalars.  */
  ir_ref flag;          /* Set by emitters: the carry, overflow or comparison.  */
};

/* operands.c  */

/* Read NUMBER as TYPE, before any narrowing.  Lanes that are not active are unspecified.  */
ir_ref lift_read (struct lifter *l, uint32_t number, enum gcn_type type);
ir_ref lift_read_all_lanes (struct lifter *l, uint32_t number);
/* Write one register or two, by VALUE's width.  A vector register changes only in the active lanes.  */
void lift_write (struct lifter *l, uint32_t number, ir_ref value);
/* The low BITS of VALUE, extended.  */
ir_ref lift_narrow (struct ir_builder *b, ir_ref value, uint32_t bits, bool is_signed);
/* Mark the instruction as one that cannot be executed.  Returns a stand-in value.  */
ir_ref lift_reject (struct lifter *l);

/* alu.c: everything around an emitter of alu.def.  */
typedef ir_ref alu_emitter (struct lifter *l, ir_ref x, ir_ref y, ir_ref z);
void lift_alu (struct lifter *l, alu_emitter *emit);

/* lanes.c: read a DPP instruction's first source, and narrow the active lanes to those that it writes.  */
ir_ref lift_dpp_source (struct lifter *l);

/* The emitters, in integer.c, float.c, control.c, lanes.c and memory.c.  */
typedef void special_emitter (struct lifter *l);
#define ALU(name, encoding, gfx8, gfx9, gfx10, gfx11, emitter, ...) alu_emitter emit_##emitter;
#define SPECIAL(name, encoding, gfx8, gfx9, gfx10, gfx11, emitter, parameter) special_emitter emit_##emitter;
#include "device/isa/alu.def"
#include "device/isa/special.def"
#undef ALU
#undef SPECIAL

/* For emitters that leave some operands unused.  */
#define ALU_EMITTER(name)                                                                                              \
  ir_ref emit_##name (__attribute__ ((unused)) struct lifter *l, __attribute__ ((unused)) ir_ref x,                    \
                      __attribute__ ((unused)) ir_ref y, __attribute__ ((unused)) ir_ref z)

static inline bool
lift_is_float (enum gcn_type type)
{
  return type >= GCN_F16 && type <= GCN_F64;
}

static inline bool
lift_is_signed (enum gcn_type type)
{
  return type == GCN_I8 || type == GCN_I16 || type == GCN_I24 || type == GCN_I32 || type == GCN_I64;
}

/* A float constant as wide as LIKE.  */
ir_ref lift_float (struct ir_builder *b, ir_ref like, double value);
