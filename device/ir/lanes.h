/* lanes.h - Which lanes matter.  GCC 13 and later use vectors of 2 to 32 lanes too, under a constant EXEC, and the
   other lanes of their registers just keep what they hold.  */
#pragma once
#include "device/ir/ir.h"

/* The mask of the first COUNT lanes.  */
static inline uint64_t
ir_leading_mask (uint32_t count)
{
  return count < IR_LANES ? (UINT64_C (1) << count) - 1 : UINT64_MAX;
}

/* How many lanes, from the first, it takes to hold MASK.  */
static inline uint32_t
ir_lanes_up_to (uint64_t mask)
{
  return mask ? IR_LANES - __builtin_clzll (mask) : 0;
}

/* Whether a lane of REF is a constant that is easily found.  */
bool ir_lane_constant (const struct ir_node *nodes, ir_ref ref, uint32_t lane, uint64_t *value);

/* Whether NODE chooses between vectors by a constant, *MASK.  */
bool ir_is_merge (const struct ir_node *nodes, const struct ir_node *node, uint64_t *mask);

/* The bits that the scalar MASK can have.  */
uint64_t ir_possible_lanes (const struct ir_node *nodes, ir_ref mask);

/* How many lanes, from the first, a PUT_VECTOR can change: a power of 2.  */
uint32_t ir_changed_lanes (const struct ir_node *nodes, const struct ir_node *put);

/* Add what node INDEX needs of its operands to DEMAND, which has for each node the lanes that are needed; for a scalar,
   the bits.  Lane 0 is needed with any other.  */
void ir_demand_operands (const struct ir_node *nodes, uint32_t index, uint64_t *demand);
