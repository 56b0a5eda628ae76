/* slots.c - Give cells to the words of the stack, and to the first lanes of vector registers.  */
#include "device/jit/nest/rewriter.h"

enum
{
  /* Saved lanes are noted at the last word of their vector.  */
  LAST_WORD = 4 * (IR_LANES - 1)
};

static uint32_t
slot_cell (struct rewriter *r, bool of_lanes, int32_t offset, uint32_t half)
{
  struct frame *frame = r->frame;
  uint32_t slot = 0;
  while (slot < frame->slot_count && (frame->slots[slot].offset != offset || frame->slots[slot].of_lanes != of_lanes))
    slot++;
  if (slot == frame->slot_limit)
    {
      rewriter_fail (r, NULL);
      return FRAME_POINTER_CELL;
    }
  if (slot == frame->slot_count)
    frame->slots[frame->slot_count++] = (struct frame_slot){ .of_lanes = of_lanes, .offset = offset };
  frame->slots[slot].kept[half] |= of_lanes || offset < 0 || !r->in_callee;
  return frame_slot_cell (slot) + half;
}

uint32_t
slots_lane_cell (struct rewriter *r, uint32_t reg, uint32_t lane)
{
  if (lane >= r->frame->lanes[reg])
    {
      r->frame->lanes[reg] = lane + 1;
      r->frame->lanes_grew = true;
    }
  return lane == 0 ? reg : slot_cell (r, true, (int32_t)((reg & ~1U) * IR_LANES + lane), reg % 2);
}

static uint32_t
word_cell (struct rewriter *r, int32_t offset)
{
  facts_rely_on (r, offset, 4);
  return slot_cell (r, false, offset & -8, offset >> 2 & 1);
}

/* Forget the saved lanes that lie in BYTES bytes from OFFSET.  Returns whether there were any.  */
static bool
drop_saved_lanes (struct rewriter *r, int32_t offset, int32_t bytes)
{
  bool any = false;
  for (uint32_t word = 0; word < 2 * r->frame->slot_count; word++)
    {
      struct fact *fact = &r->facts->cells[frame_slot_cell (word / 2) + word % 2];
      const int32_t last = r->frame->slots[word / 2].offset + 4 * (int32_t)(word % 2);
      if (fact->kind == FACT_SAVED_LANES && offset <= last
          && last - LAST_WORD + 4 * r->frame->lanes[fact->value] < offset + bytes)
        {
          *fact = (struct fact){ FACT_NONE, 0 };
          any = true;
        }
    }
  return any;
}

ir_ref
slots_read (struct rewriter *r, int32_t offset)
{
  if (drop_saved_lanes (r, offset, 4))
    return rewriter_fail (r, NULL);
  const uint32_t cell = word_cell (r, offset);
  return r->written[cell] ?: facts_read (r, cell);
}

void
slots_write (struct rewriter *r, int32_t offset, ir_ref value)
{
  drop_saved_lanes (r, offset, 4);
  r->written[word_cell (r, offset)] = value;
}

ir_ref
slots_access (struct rewriter *r, const struct ir_node *node, int32_t offset, ir_ref data)
{
  struct ir_builder *b = r->b;
  const uint32_t bytes = 1U << node->access.log2_size, shift = 8 * (offset & 3);
  if (offset & (bytes - 1) & 3)
    return rewriter_fail (r, node);
  if (bytes == 8 && !data)
    {
      const ir_ref low = slots_read (r, offset);
      return facts_op (r, IR_PACK, low, slots_read (r, offset + 4), 0);
    }
  if (bytes == 8)
    {
      slots_write (r, offset, facts_op (r, IR_LO, data, 0, 0));
      slots_write (r, offset + 4, facts_op (r, IR_HI, data, 0, 0));
      return 0;
    }
  const uint32_t bits = (uint32_t)((UINT64_C (1) << 8 * bytes) - 1);
  if (!data)
    return ir_op_imm (b, IR_AND, ir_op_imm (b, IR_SHR, slots_read (r, offset & -4), shift), bits);
  if (bytes < 4)
    data = ir_op2 (b, IR_OR, ir_op_imm (b, IR_AND, slots_read (r, offset & -4), ~(bits << shift)),
                   ir_op_imm (b, IR_SHL, ir_op_imm (b, IR_AND, data, bits), shift));
  slots_write (r, offset & -4, data);
  return 0;
}

void
slots_save_lanes (struct rewriter *r, int32_t offset, uint32_t reg)
{
  drop_saved_lanes (r, offset, LAST_WORD + 4);
  const uint32_t cell = word_cell (r, offset + LAST_WORD);
  r->written[cell] = 0;
  r->facts->cells[cell] = (struct fact){ FACT_SAVED_LANES, (int32_t)reg };
}

uint32_t
slots_restore_lanes (struct rewriter *r, int32_t offset)
{
  const struct fact fact = r->facts->cells[word_cell (r, offset + LAST_WORD)];
  drop_saved_lanes (r, offset, LAST_WORD + 4);
  r->failed |= fact.kind != FACT_SAVED_LANES;
  return r->failed ? 0 : fact.value;
}
