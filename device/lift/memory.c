/* memory.c - The meanings of loads, stores and atomics.  LDS is reached through its flat aperture, so the IR has one
   address space.  */
#include "device/lift/lifter.h"

static ir_ref
effective_address (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const struct gcn_instruction *in = &l->in;
  if (in->opcode->encoding == GCN_DS)
    return ir_op2 (b, IR_PACK, ir_op_imm (b, IR_ADD, lift_read (l, in->source[0], GCN_U32), in->offset),
                   ir_get_scalar (b, LIFT_LDS_APERTURE));
  if (in->source[2] == GCN_NO_OPERAND)
    return ir_op_imm (b, IR_ADD, lift_read (l, in->source[0], GCN_U64), in->offset);

  const bool scalar = in->opcode->encoding == GCN_SMEM;
  const ir_ref base = ir_op_imm (b, IR_ADD, lift_read (l, in->source[scalar ? 0 : 2], GCN_U64), in->offset);
  const ir_ref address
      = ir_op2 (b, IR_ADD, base, ir_zero_extend (b, lift_read (l, in->source[scalar ? 2 : 0], GCN_U32)));
  return scalar ? ir_op_imm (b, IR_AND, address, ~UINT64_C (3)) : address;
}

static ir_ref
access_memory (struct lifter *l, enum ir_op op, uint32_t bytes, ir_ref address, ir_ref data, ir_ref expected)
{
  const struct ir_access access = { .offset = l->offset,
                                    .log2_size = __builtin_ctz (bytes),
                                    .coherent = l->in.coherent,
                                    .atomic = op == IR_ATOMIC ? l->parameter : 0 };
  const bool scalar = l->first_lane_only || l->in.opcode->encoding == GCN_SMEM;
  return ir_memory (l->b, op, access, address, scalar ? 0 : l->active, data, expected);
}

static uint32_t
piece_size (const struct lifter *l, uint32_t done)
{
  return l->parameter - done < 8 ? l->parameter - done : 8;
}

static ir_ref
read_data (struct lifter *l, uint32_t number, uint32_t bytes)
{
  return lift_read (l, number, bytes == 8 ? GCN_U64 : GCN_U32);
}

void
emit_load (struct lifter *l)
{
  const ir_ref address = effective_address (l);
  for (uint32_t done = 0; done < l->parameter; done += 8)
    lift_write (l, l->in.result + done / 4,
                access_memory (l, IR_LOAD, piece_size (l, done), ir_op_imm (l->b, IR_ADD, address, done), 0, 0));
}

void
emit_load_signed (struct lifter *l)
{
  const ir_ref value = access_memory (l, IR_LOAD, l->parameter, effective_address (l), 0, 0);
  lift_write (l, l->in.result, lift_narrow (l->b, value, 8 * l->parameter, true));
}

void
emit_store (struct lifter *l)
{
  const ir_ref address = effective_address (l);
  for (uint32_t done = 0; done < l->parameter; done += 8)
    access_memory (l, IR_STORE, piece_size (l, done), ir_op_imm (l->b, IR_ADD, address, done),
                   read_data (l, l->in.source[1] + done / 4, piece_size (l, done)), 0);
}

static void
update_atomically (struct lifter *l, uint32_t bytes, bool returns_old)
{
  const uint16_t *source = l->in.source;
  const uint32_t data = source[1], expected = l->in.opcode->encoding == GCN_DS ? source[2] : source[1] + bytes / 4;
  const bool compares = l->parameter == IR_ATOMIC_COMPARE_SWAP;
  const ir_ref old = access_memory (l, IR_ATOMIC, bytes, effective_address (l), read_data (l, data, bytes),
                                    compares ? read_data (l, expected, bytes) : 0);
  if (returns_old)
    lift_write (l, l->in.result, old);
}

void
emit_atomic32 (struct lifter *l)
{
  update_atomically (l, 4, l->in.coherent);
}

void
emit_atomic64 (struct lifter *l)
{
  update_atomically (l, 8, l->in.coherent);
}

void
emit_exchange32 (struct lifter *l)
{
  update_atomically (l, 4, true);
}

void
emit_exchange64 (struct lifter *l)
{
  update_atomically (l, 8, true);
}

void
emit_fence (struct lifter *l)
{
  ir_intern (l->b, (struct ir_node){ .op = IR_FENCE });
}

void
emit_clock (struct lifter *l)
{
  lift_write (l, l->in.result, ir_intern (l->b, (struct ir_node){ .op = IR_CLOCK, .wide = true, .imm = l->parameter }));
}

void
emit_ask_clock (struct lifter *l)
{
  enum
  {
    GET_REALTIME = 0x83
  };
  if (l->in.source[0] != GET_REALTIME)
    lift_reject (l);
  emit_clock (l);
}
