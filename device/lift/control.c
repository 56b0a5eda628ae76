/* control.c - The meanings of branches, calls and other instructions that end a block.  */
#include "device/lift/lifter.h"

/* Where GCC and LLVM keep the return address.  */
enum
{
  GCC_LINK_REGISTER = 18,
  LLVM_LINK_REGISTER = 30
};

static int64_t
next_instruction (const struct lifter *l)
{
  return l->offset + l->in.size;
}

static int64_t
branch_target (const struct lifter *l)
{
  return next_instruction (l) + 4 * (int64_t)l->in.offset;
}

void
emit_nothing (struct lifter *l)
{
  (void)l;
}

/* Of the hardware's registers, only the base of flat accesses to stacks may be set, and the device knows that already.
 */
void
emit_set_hardware_register (struct lifter *l)
{
  enum
  {
    FLAT_SCRATCH_LO = 20
  };
  if ((l->in.literal & 0x3e) != FLAT_SCRATCH_LO)
    lift_reject (l);
}

void
emit_event (struct lifter *l)
{
  l->ended = true;
  l->exit.event = l->parameter;
  if (l->parameter == IR_TRAP)
    l->exit.target[0] = l->offset;
}

void
emit_jump (struct lifter *l)
{
  l->ended = true;
  l->exit.target[0] = branch_target (l);
}

static void
branch (struct lifter *l, bool taken_when)
{
  l->ended = true;
  l->exit.exit = IR_BRANCH;
  l->exit.value = lift_read (l, l->parameter, GCN_U32);
  l->exit.target[taken_when] = branch_target (l);
  l->exit.target[!taken_when] = next_instruction (l);
}

void
emit_branch_if (struct lifter *l)
{
  branch (l, true);
}

void
emit_branch_unless (struct lifter *l)
{
  branch (l, false);
}

void
emit_get_pc (struct lifter *l)
{
  lift_write (l, l->in.result, ir_code_address (l->b, next_instruction (l)));
}

void
emit_set_pc (struct lifter *l)
{
  const ir_ref target = lift_read (l, l->in.source[0], GCN_U64);
  l->ended = true;
  if (l->b->nodes[target].op == IR_CODE_ADDRESS)
    {
      l->exit.target[0] = (int64_t)ir_location_address (l->b->nodes[target].imm);
      return;
    }
  l->exit.exit = IR_INDIRECT;
  l->exit.value = target;
  if (l->in.source[0] == GCC_LINK_REGISTER || l->in.source[0] == LLVM_LINK_REGISTER)
    l->exit.linkage = IR_RETURN;
}

void
emit_call (struct lifter *l)
{
  emit_set_pc (l);
  emit_get_pc (l);
  l->exit.linkage = IR_CALL;
}
