/* kernel.h - Check a dispatch against its kernel descriptor, and give waves the registers that the descriptor asks for.
 */
#pragma once
#include "device/execute/processor.h"
#include "device/ir/ir.h"

enum
{
  MAX_WAVES = 16,
  MAX_LDS_SIZE = 1 << 16,
  /* The addresses from one wave's stack to the next, so that an overflow hits nothing.  */
  STACK_STRIDE = 1 << 28
};

struct kernel
{
  const struct dispatch *dispatch;
  uint64_t entry;
  uint32_t resources; /* COMPUTE_PGM_RSRC2.  */
  uint16_t properties;
  bool packed_ids;     /* All three work-item ids arrive in v0.  */
  bool lane_stacks;    /* Each lane has a stack, as in LLVM's code.  In GCC's, each wave has.  */
  uint64_t own_stacks; /* Where the kernel keeps its stacks, if not in the private segment.  */
  uint32_t stack_size; /* Of a wave, in either place.  */
  uint32_t groups[3];
  uint64_t group_count;
};

/* The work-item ids of a workgroup's waves.  Neighbouring groups mostly have the same.  */
struct group_layout
{
  uint32_t size[3], items;
  uint32_t ids[3][MAX_WAVES * IR_LANES];
};

bool kernel_prepare (struct kernel *kernel, const struct dispatch *dispatch, const struct gcn_arch *arch,
                     struct space *space, struct fault *fault);

/* Find the coordinates of group INDEX, and bring LAYOUT up to date for it.  */
void kernel_place_group (const struct kernel *kernel, uint64_t index, uint32_t group[3], struct group_layout *layout);

/* Set the registers of wave INDEX, and return its first location.  STACKS is the address of wave 0's stack.  */
uint64_t kernel_start_wave (const struct kernel *kernel, const uint32_t group[3], const struct group_layout *layout,
                            uint32_t index, uint64_t stacks, struct ir_state *state);
