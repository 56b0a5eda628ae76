/* frame.h - Rewrite a block of a nest so that the stack's words are cells, and nothing is a vector.  Vectors of up to
   IR_NEST_FEW_LANES lanes are taken apart.

   GCC saves whole vector registers around a call, through addresses that it makes in scratch registers.  A nest
   changes only the first lanes, so only those are saved here.  This rests on two rules of GCC's calling convention:
   once a function has returned, nobody reads its frame, nor the other lanes of those scratch registers.  */
#pragma once
#include "device/ir/build.h"
#include "device/ir/nest.h"
#include "device/ir/shape.h"

enum
{
  /* This pair of cells holds the stack pointer as it was on entry.  The pairs below it stand for slots of the stack. */
  FRAME_POINTER_CELL = IR_VECTOR_REGISTERS - 2,
  FRAME_MAX_SLOTS = FRAME_POINTER_CELL / 2
};

/* What a cell is known to hold.  */
struct fact
{
  enum fact_kind
  {
    FACT_NONE,
    FACT_CONSTANT,
    FACT_FRAME_LOW, /* A half of the stack pointer on entry, plus VALUE.  */
    FACT_FRAME_HIGH,
    FACT_CODE_LOW, /* Likewise of the nest's address.  */
    FACT_CODE_HIGH,
    FACT_SAVED_LANES /* From this word on are the lanes of vector register VALUE that are no variables.  */
  } kind;
  int32_t value;
};

struct facts
{
  struct fact cells[IR_CELLS];
};

struct frame
{
  /* How many lanes of each vector register are variables.  When that grows, all must be rewritten.  */
  uint8_t lanes[IR_VECTOR_REGISTERS];
  bool lanes_grew;

  uint32_t slot_count, slot_limit;
  struct frame_slot
  {
    bool of_lanes;  /* It holds a lane of a pair of registers, and OFFSET is the first word of the state.  */
    int32_t offset; /* Else a multiple of 8.  */
    bool kept[2];   /* The word belongs to the function that holds the loop.  */
  } slots[FRAME_MAX_SLOTS];
  int32_t start, end; /* All the offsets that were relied on.  */
  struct ir_builder builder;
};

static inline uint32_t
frame_slot_cell (uint32_t slot)
{
  return FRAME_POINTER_CELL - 2 - 2 * slot;
}

void frame_entry_facts (struct facts *facts);

/* BLOCK is at OFFSET from the nest's address, and with IN_CALLEE in a function that the nest calls.  Turns FACTS from
   those before it into those after it.  Returns a block from malloc, or NULL if a nest cannot hold this one.  */
struct ir_block *frame_rewrite (struct frame *frame, const struct ir_block *block, int64_t offset, bool in_callee,
                                struct facts *facts);
