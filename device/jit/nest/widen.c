/* widen.c - Turn the scalar function's branches into masks.  */
#include "device/jit/nest/widener.h"

#include <stdlib.h>

enum
{
  /* Running this many instructions for no lane costs less than asking first.  */
  NOT_WORTH_SKIPPING = 12
};

#define EACH_CHILD(child, w, index)                                                                                    \
  for (int32_t child = (w)->blocks[index].first_child; (child) != GRAPH_NONE; (child) = (w)->blocks[child].next_sibling)

/* No lane has come to the block yet.  */
static void
clear_arrivals (struct widener *w, int32_t index)
{
  struct wide_block *block = &w->blocks[index];
  block->waiting = block->waiting ?: widen_variable (w, w->mask_type);
  LLVMBuildStore (w->e->builder, LLVMConstNull (w->mask_type), block->waiting);
  EACH_PHI (phi, block->scalar)
  {
    struct counterpart *counterpart = widen_counterpart (w, phi);
    counterpart->arriving = counterpart->arriving ?: widen_variable (w, LLVMVectorType (LLVMTypeOf (phi), w->lanes));
    widen_forget (w, counterpart->arriving);
  }
}

static void
follow_edge (struct widener *w, int32_t to, LLVMValueRef mask)
{
  struct emitter *e = w->e;
  EACH_PHI (phi, w->blocks[to].scalar)
  {
    uint32_t edge = 0;
    while (LLVMGetIncomingBlock (phi, edge) != w->blocks[w->block].scalar)
      edge++;
    widen_assign (w, widen_counterpart (w, phi)->arriving, mask, widen_operand (w, LLVMGetIncomingValue (phi, edge)));
  }
  LLVMBuildStore (e->builder, BUILD (Or, widen_read (w, w->blocks[to].waiting), mask), w->blocks[to].waiting);
}

/* Whether all the lanes of the parent come here, but for those that leave.  */
static bool
is_continuation (const struct widener *w, int32_t index)
{
  const struct wide_block *block = &w->blocks[index];
  const int32_t *sides = w->graph.nodes[block->parent].next, other = sides[sides[0] == index];
  return !block->leaves && (sides[0] == index || sides[1] == index) && (other == GRAPH_NONE || w->blocks[other].leaves);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the size of a region.  */
static void emit_tree (struct widener *w, int32_t index);

/* Lanes seldom leave, so the mask of the others does not wait for the condition.  */
static void
branch_or_leave (struct widener *w, LLVMValueRef leaves, int32_t out, int32_t on)
{
  struct emitter *e = w->e;
  const int32_t here = w->block;
  const bool all = LLVMTypeOf (leaves) == e->i1;
  LLVMValueRef mask = w->mask, leaving = all ? mask : BUILD (And, mask, leaves);
  LLVMValueRef any = all ? leaves : widen_any (w, leaving);
  LLVMBasicBlockRef before = LLVMGetInsertBlock (e->builder), rare = new_block (e), after = new_block (e);
  branch_likely (e, BUILD (Not, any), after, rare);

  LLVMPositionBuilderAtEnd (e->builder, rare);
  follow_edge (w, out, leaving);
  if (widen_is_side_exit (w, out))
    emit_tree (w, out);
  LLVMValueRef staying = BUILD (Xor, mask, leaving);
  rare = LLVMGetInsertBlock (e->builder);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  w->block = here;
  follow_edge (w, on, join (e, mask, before, staying, rare));
}

static void
emit_branch (struct widener *w)
{
  struct emitter *e = w->e;
  const int32_t *next = w->graph.nodes[w->block].next;
  if (next[1] == GRAPH_NONE)
    {
      if (next[0] != GRAPH_NONE)
        follow_edge (w, next[0], w->mask);
      return;
    }
  LLVMValueRef branch = LLVMGetBasicBlockTerminator (w->blocks[w->block].scalar);
  LLVMValueRef sides[2] = { BUILD (Freeze, widen_operand (w, LLVMGetCondition (branch))) };
  sides[1] = BUILD (Not, sides[0]);
  const bool out = w->blocks[next[1]].leaves;
  if (w->blocks[next[0]].leaves != out)
    branch_or_leave (w, sides[out], next[out], next[!out]);
  else
    for (size_t side = 0; side < 2; side++)
      follow_edge (w, next[side], BUILD (And, w->mask, widen_to_vector (w, sides[side])));
}

static void
clear_children (struct widener *w, int32_t index, bool after_loop)
{
  EACH_CHILD (child, w, index)
  if (w->blocks[child].after_loop == after_loop)
    clear_arrivals (w, child);
}

static void
emit_children (struct widener *w, int32_t index, bool after_loop)
{
  EACH_CHILD (child, w, index)
  if (w->blocks[child].after_loop == after_loop && !widen_is_side_exit (w, child))
    emit_tree (w, child);
}

static void
emit_block (struct widener *w, int32_t index)
{
  const struct wide_block *block = &w->blocks[index];
  w->block = index;
  w->mask = widen_read (w, block->waiting);
  EACH_PHI (phi, block->scalar) widen_define (w, phi, widen_read (w, widen_counterpart (w, phi)->arriving));
  clear_arrivals (w, index);
  if (!block->flat)
    clear_children (w, index, false);
  EACH_INSTRUCTION (instruction, block->scalar)
  if (!LLVMIsAPHINode (instruction) && !LLVMIsATerminatorInst (instruction))
    widen_instruction (w, instruction);
  emit_branch (w);
  emit_children (w, index, false);
}

static void
emit_loop (struct widener *w, int32_t index)
{
  struct emitter *e = w->e;
  clear_children (w, index, true);
  if (w->blocks[index].flat)
    clear_children (w, index, false);
  LLVMBasicBlockRef top = new_block (e);
  w->blocks[index].loop_entry = LLVMBuildBr (e->builder, top);
  LLVMPositionBuilderAtEnd (e->builder, top);
  emit_block (w, index);
  LLVMValueRef waiting = widen_read (w, w->blocks[index].waiting);
  EACH_CHILD (child, w, index)
  if (w->blocks[child].resumes)
    waiting = BUILD (Or, waiting, widen_read (w, w->blocks[child].waiting));
  LLVMBasicBlockRef after = new_block (e);
  LLVMBuildCondBr (e->builder, widen_any (w, waiting), top, after);
  LLVMPositionBuilderAtEnd (e->builder, after);
  emit_children (w, index, true);
}

static void
emit_tree (struct widener *w, int32_t index)
{
  struct emitter *e = w->e;
  const struct wide_block *block = &w->blocks[index];
  LLVMBasicBlockRef skip = NULL;
  const bool in_flat_loop = w->blocks[block->parent].flat && !block->after_loop;
  if (block->leaves || (index > 0 && block->cost > NOT_WORTH_SKIPPING && !in_flat_loop && !is_continuation (w, index)))
    {
      LLVMValueRef any = widen_any (w, widen_read (w, block->waiting));
      LLVMBasicBlockRef run = new_block (e);
      skip = new_block (e);
      if (block->leaves)
        branch_likely (e, BUILD (Not, any), skip, run);
      else
        LLVMBuildCondBr (e->builder, any, run, skip);
      LLVMPositionBuilderAtEnd (e->builder, run);
    }
  (w->graph.nodes[index].heads_loop ? emit_loop : emit_block) (w, index);
  if (skip)
    {
      LLVMBuildBr (e->builder, skip);
      LLVMPositionBuilderAtEnd (e->builder, skip);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void
emit_function (struct widener *w)
{
  struct emitter *e = w->e;
  nest_begin_function (e, w->lanes);
  for (uint32_t i = 0; i < NEST_PARAMETERS; i++)
    widen_counterpart (w, LLVMGetParam (w->scalar_function, i))->value = LLVMGetParam (e->function, i);
  clear_arrivals (w, 0);
  LLVMValueRef bits
      = BUILD (Trunc, LLVMGetParam (e->function, NEST_LANE_MASK), LLVMIntTypeInContext (e->context, w->lanes));
  LLVMBuildStore (e->builder, BUILD (BitCast, bits, w->mask_type), w->blocks[0].waiting);
  LLVMValueRef run = LLVMGetParam (e->function, NEST_RUN);
  LLVMTypeRef counters = LLVMArrayType2 (e->i64, offsetof (struct ir_nest_run, port) / sizeof (int64_t));
  w->counters = widen_variable (w, counters);
  store (e, load (e, counters, run, 8), w->counters, 8);
  emit_tree (w, 0);
  store (e, widen_read (w, w->counters), run, 8);
  LLVMBuildRetVoid (e->builder);
}

bool
nest_widen (LLVMModuleRef module, uint32_t lanes)
{
  struct widener w = { .e = emitter_create (module), .lanes = lanes, .scalar_function = LLVMGetFirstFunction (module) };
  w.mask_type = LLVMVectorType (w.e->i1, lanes);
  /* Rows and counters are told from a kernel's memory by their addresses.  */
  w.failed = !widen_is_only_accessed (LLVMGetParam (w.scalar_function, NEST_ROWS))
             || !widen_is_only_accessed (LLVMGetParam (w.scalar_function, NEST_RUN));
  widen_lay_out (&w);
  if (!w.failed)
    emit_function (&w);
  LLVMDeleteFunction (w.scalar_function);
  emitter_destroy (w.e);
  graph_destroy (&w.graph);
  free (w.blocks);
  free (w.counterparts);
  return !w.failed;
}
