/* memory.c - The meanings of loads, stores and atomics.  LDS is reached through its flat aperture, so the IR has one
   address space.  */
#include "device/lift/lifter.h"

/* Byte OFFSET of each lane's own stack.  An offset beyond it leads past the last lane's, and so faults.  */
static ir_ref
private_address (struct ir_builder *b, ir_ref offset)
{
  const ir_ref size = ir_get_scalar (b, LIFT_PRIVATE_SIZE);
  const ir_ref within = ir_op2 (b, IR_ADD, ir_op2 (b, IR_MUL, ir_lane_id (b), size), offset);
  const ir_ref place = ir_select (b, ir_op2 (b, IR_LT_U, offset, size), within, ir_op_imm (b, IR_MUL, size, IR_LANES));
  return ir_op2 (b, IR_ADD, ir_get_word (b, ir_scalar_word (LIFT_PRIVATE_BASE), true), ir_zero_extend (b, place));
}

/* The only buffer is the wave's stacks, and any other gives a null address.  The scalar offset counts for all lanes. */
static ir_ref
buffer_address (struct lifter *l)
{
  struct ir_builder *b = l->b;
  if (!l->lane_stacks)
    return ir_zero_extend (b, lift_reject (l));
  const ir_ref frame = ir_op_imm (b, IR_SHR, lift_read (l, l->in.source[2], GCN_U32), __builtin_ctz (IR_LANES));
  const ir_ref offset
      = ir_op2 (b, IR_ADD, ir_op_imm (b, IR_ADD, frame, l->in.offset), lift_read (l, l->in.source[0], GCN_U32));
  const ir_ref is_stack = ir_op2 (b, IR_EQ, lift_read (l, l->in.buffer, GCN_U32), ir_get_scalar (b, LIFT_PRIVATE_BASE));
  return ir_select (b, is_stack, private_address (b, offset), ir_u64 (b, 0));
}

static ir_ref
flat_address (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const ir_ref address = ir_op_imm (b, IR_ADD, lift_read (l, l->in.source[0], GCN_U64), l->in.offset);
  if (!l->lane_stacks || l->in.opcode->encoding != GCN_FLAT)
    return address;
  const ir_ref is_private = ir_op2 (b, IR_EQ, ir_op1 (b, IR_HI, address), ir_get_scalar (b, LIFT_PRIVATE_APERTURE));
  return ir_select (b, is_private, private_address (b, ir_op1 (b, IR_LO, address)), address);
}

static ir_ref
lds_address (struct lifter *l, uint32_t offset)
{
  return ir_op2 (l->b, IR_PACK, ir_op_imm (l->b, IR_ADD, lift_read (l, l->in.source[0], GCN_U32), offset),
                 ir_get_scalar (l->b, LIFT_LDS_APERTURE));
}

static ir_ref
effective_address (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const struct gcn_instruction *in = &l->in;
  if (in->opcode->encoding == GCN_DS)
    return lds_address (l, in->offset);
  if (in->opcode->encoding == GCN_MUBUF)
    return buffer_address (l);
  if (in->source[2] == GCN_NO_OPERAND)
    return flat_address (l);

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
  const bool scalar = (l->first_lane_only && !l->lane_stacks) || l->in.opcode->encoding == GCN_SMEM;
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

/* The two bytes of the offset each count elements.  */
static ir_ref
address_in_pair (struct lifter *l, uint32_t index)
{
  return lds_address (l, (l->in.offset >> 8 * index & 0xff) * l->parameter);
}

void
emit_load_pair (struct lifter *l)
{
  const ir_ref addresses[] = { address_in_pair (l, 0), address_in_pair (l, 1) };
  for (uint32_t i = 0; i < 2; i++)
    lift_write (l, l->in.result + i * l->parameter / 4, access_memory (l, IR_LOAD, l->parameter, addresses[i], 0, 0));
}

void
emit_store_pair (struct lifter *l)
{
  for (uint32_t i = 0; i < 2; i++)
    access_memory (l, IR_STORE, l->parameter, address_in_pair (l, i), read_data (l, l->in.source[1 + i], l->parameter),
                   0);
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
