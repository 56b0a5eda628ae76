/* live.h - Find the register writes that nothing reads.  All registers are live where a region is left.  */
#pragma once
#include "device/ir/region.h"

/* Scalar code writes lane 0 alone, so that lane counts as a register of its own.  */
enum
{
  IR_LIVE_FIRST_LANES = 0,
  IR_LIVE_OTHER_LANES = IR_VECTOR_REGISTERS,
  IR_LIVE_SCALARS = 2 * IR_VECTOR_REGISTERS
};

struct ir_live
{
  uint64_t bits[(IR_LIVE_SCALARS + IR_SCALAR_REGISTERS + 63) / 64];
};

/* Fill AT_STEP, which must be zeroed, with what is live as each step begins.  */
void ir_region_liveness (const struct ir_region *region, struct ir_live *at_step);

bool ir_put_is_live (const struct ir_node *put, const struct ir_live *live);
