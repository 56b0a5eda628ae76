/* nest.h - Translate a region into an LLVM function of type ir_nest_code.

   The function is first made for one wave, and optimised as such.  For several lanes it is then widened.  */
#pragma once
#include "device/ir/nest.h"
#include "device/jit/compiler/emit.h"

enum nest_parameter
{
  NEST_ROWS,
  NEST_RUN,
  NEST_ADDRESS,
  NEST_LANE_MASK,
  NEST_PARAMETERS
};

/* The scalar function calls this to learn how many lanes are active.  */
#define NEST_COUNT_LANES "count_lanes"

/* Adds a function to E's module, and makes it the one in hand.  */
void nest_begin_function (struct emitter *e, uint32_t lanes);

/* Fills in NEST, which is zeroed.  NULL if the region is unsuitable.  */
LLVMModuleRef nest_emit (LLVMContextRef context, const struct ir_region *region, struct ir_nest *nest);

/* Replace the module's function, which has only two-way branches.  False if it holds what cannot be widened.  */
bool nest_widen (LLVMModuleRef module, uint32_t lanes);
