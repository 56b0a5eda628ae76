/* shape.h - Find the vectors whose lanes step by a constant, and so the accesses that are contiguous.

   Widening a vector, or taking its upper half or a carry, keeps it affine only if no lane wraps around.  Compiled code
   checks that as the block begins, and else leaves the block to the interpreter.  A vector that depends on a load
   cannot be checked so early; its shape is guarded, and only an access makes use of it.  */
#pragma once
#include "device/ir/lanes.h"
#include "device/ir/region.h"

typedef struct ir_shape ir_register_shapes[IR_VECTOR_REGISTERS];

struct ir_shape ir_shape_of_lanes (const uint32_t lanes[IR_LANES]);

/* What holds for both.  */
struct ir_shape ir_shape_meet (struct ir_shape a, struct ir_shape b);

/* The constant that REF is or repeats, or NULL.  */
const struct ir_node *ir_constant_of (const struct ir_block *block, ir_ref ref);

/* Whether NODE, a PACK, is the sign extension of its lower half.  */
bool ir_is_sign_extension (const struct ir_block *block, const struct ir_node *node);

/* Whether the affine shape of NODE, which is one of SHAPES, rests on a check of its own.  */
bool ir_shape_needs_check (const struct ir_node *node, const struct ir_shape *shapes);

/* Fill SHAPES, one for each node of BLOCK.  */
void ir_block_shapes (const struct ir_block *block, const ir_register_shapes registers, struct ir_shape *shapes);

/* Fill AT_STEP with the registers' shapes as each step begins.  */
void ir_region_shapes (const struct ir_region *region, ir_register_shapes *at_step);

/* Drop the assumptions that no address depends on.  */
void ir_keep_address_shapes (struct ir_region *region);
