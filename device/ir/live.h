/* live.h - Find which registers a region still needs at each step, and which cells it can keep out of memory.  */
#pragma once
#include "device/ir/lanes.h"
#include "device/ir/region.h"

struct ir_registers
{
  uint64_t bits[(IR_CELLS + 63) / 64];    /* One for each cell.  */
  uint8_t lanes[IR_VECTOR_REGISTERS + 2]; /* Bit N stands for the 2^N lanes from lane 2^N.  */
};

enum ir_pair_form
{
  IR_AS_HALVES,
  IR_AS_INTEGER,
  IR_AS_DOUBLE
};

/* Cells that a region has written and will read again are held in variables, and their memory is out of date.  */
struct ir_held_pair
{
  bool held[2];
  uint8_t form; /* An enum ir_pair_form; halves unless both are held.  */
};

/* How things stand as a step begins.  */
struct ir_step_registers
{
  struct ir_registers live;   /* May be read, here or after the region is left.  */
  struct ir_registers wanted; /* May be read here, and is worth holding until then.  */
  struct ir_held_pair pairs[IR_CELLS / 2];
};

/* Fill AT_STEP, which has a zeroed entry for each known step.  A nest gives what it SAVED at each step; then nothing
   else outlives it, and it holds all that is live.  */
void ir_region_registers (const struct ir_region *region, const struct ir_registers *saved,
                          struct ir_step_registers *at_step);

static inline bool
ir_registers_have (const struct ir_registers *set, uint32_t bit)
{
  return set->bits[bit / 64] >> bit % 64 & 1;
}

bool ir_word_is_live (const struct ir_registers *live, uint32_t word);

/* Add to SET what is live on going to step NEXT, which may be IR_LEAVE.  */
void ir_add_live (struct ir_registers *set, const struct ir_step_registers *at_step, int32_t next);

/* The lanes that PUT, of BLOCK, changes and that are LIVE; for a scalar, not 0 if it is.  */
uint64_t ir_live_lanes (const struct ir_block *block, const struct ir_node *put, const struct ir_registers *live);

/* Fill DEMAND for each node of BLOCK (see lanes.h), given what is LIVE after it.  */
void ir_block_demand (const struct ir_block *block, const struct ir_registers *live, uint64_t *demand);

/* The cells that NODE, a GET or PUT of either kind, touches: COUNT of them from the one returned.  */
uint32_t ir_cells_of (const struct ir_node *node, uint32_t *count);
