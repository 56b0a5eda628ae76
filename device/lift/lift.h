/* lift.h - Translate GCN machine code into the lane IR, a basic block at a time.  */
#pragma once
#include "common/arch.h"
#include "device/ir/build.h"

/* A location's variant says what EXEC holds there, so that most code is lifted for a constant EXEC.  The EXEC registers
   are kept up to date only where it is not.  */
enum lift_variant
{
  LIFT_EXEC_ANY,
  LIFT_EXEC_FIRST_LANE,
  LIFT_EXEC_ALL_LANES,
  /* Any EXEC, in a kernel that gives each lane a stack, as LLVM's do.  Such a kernel never leaves this variant, so
     other code does not pay for testing whether a flat address is private.  */
  LIFT_LANE_STACKS
};

/* The IR's scalar registers are the 128 that instructions can name, and these.  */
enum
{
  LIFT_SCC = 128,
  LIFT_LDS_APERTURE, /* The upper half of the flat address of LDS.  */
  /* The stack has overflowed if GCC's stack pointer is less than REACH past the pair LIMIT.  */
  LIFT_STACK_LIMIT,
  LIFT_STACK_REACH = LIFT_STACK_LIMIT + 2,
  LIFT_PRIVATE_APERTURE,
  /* With LIFT_LANE_STACKS: where the lanes' stacks lie, one after another, and the size of each.  */
  LIFT_PRIVATE_BASE = LIFT_STACK_LIMIT,
  LIFT_PRIVATE_SIZE = LIFT_STACK_REACH
};

/* Lift the block that starts at CODE, of which SIZE bytes can be read.  B is scratch space.  Returns a block from
   malloc, or NULL if memory ran out.  A block that stops the kernel (IR_ILLEGAL, IR_TRAP) targets the instruction to
   blame.  */
struct ir_block *lift_block (struct ir_builder *b, const struct gcn_arch *arch, enum lift_variant variant,
                             const uint8_t *code, uint64_t size);

/* How many instructions the SIZE bytes at CODE hold, but for those that only wait.  */
uint32_t lift_count_instructions (const struct gcn_arch *arch, const uint8_t *code, uint64_t size);

/* Say why the instruction at CODE was found illegal.  */
void lift_describe_illegal (const struct gcn_arch *arch, const uint8_t *code, uint64_t size, char *text,
                            size_t text_size);
