/* cells.c - Keep scalar values in SSA form from block to block, and write them to the wave's state when that ends.  */
#include "device/jit/compiler/emit.h"

static struct pair *
pair_of (struct emitter *e, uint32_t cell)
{
  return &e->cells.pairs[cell / 2];
}

static LLVMValueRef
source_value (struct emitter *e, const struct cell_source *source)
{
  return source->node ? value_of (e, source->node) : source->value;
}

static bool
exists (const struct cell_source *source)
{
  return source->node || source->value;
}

/* A nest's rows stay as they are until it leaves, so it reads them on entry.  The freeze keeps LLVM from merging
   that with another load, by a phi of their addresses.  */
static LLVMValueRef
load_cell (struct emitter *e, uint32_t cell)
{
  LLVMBasicBlockRef resume = LLVMGetInsertBlock (e->builder), entry = LLVMGetEntryBasicBlock (e->function);
  if (e->row_lanes)
    LLVMPositionBuilder (e->builder, entry, LLVMGetBasicBlockTerminator (entry));
  LLVMValueRef value = load (e, e->i32, state_word (e, ir_word_of_cell (cell)), 4);
  value = e->row_lanes ? BUILD (Freeze, value) : value;
  LLVMPositionBuilderAtEnd (e->builder, resume);
  return value;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
LLVMValueRef
read_cell (struct emitter *e, uint32_t cell, bool wide)
{
  const struct pair *pair = pair_of (e, cell);
  const bool whole = exists (&pair->whole) && !exists (&pair->halves[cell % 2]) && pair->held[cell % 2];
  if (wide && whole && !exists (&pair->halves[1]) && pair->held[1])
    return source_value (e, &pair->whole);
  if (wide)
    {
      LLVMValueRef low = read_cell (e, cell, false);
      return emit_pack (e, low, read_cell (e, cell + 1, false));
    }
  if (!pair->held[cell % 2])
    return load_cell (e, cell);
  if (whole)
    return emit_half (e, as_integer (e, source_value (e, &pair->whole)), cell % 2);
  return as_integer (e, source_value (e, &pair->halves[cell % 2]));
}

bool
cell_is_held (const struct emitter *e, uint32_t cell)
{
  return e->cells.pairs[cell / 2].held[cell % 2];
}

void
assign_cells (struct emitter *e, const struct ir_node *put)
{
  uint32_t count;
  const uint32_t cell = ir_cells_of (put, &count);
  if (count == 2)
    *pair_of (e, cell) = (struct pair){ .whole.node = put->arg[0], .held = { true, true } };
  else if (count == 1)
    {
      pair_of (e, cell)->halves[cell % 2] = (struct cell_source){ .node = put->arg[0] };
      pair_of (e, cell)->held[cell % 2] = !put->vector;
    }
}

void
store_cell (struct emitter *e, uint32_t cell)
{
  store (e, read_cell (e, cell, false), state_word (e, ir_word_of_cell (cell)), 4);
  pair_of (e, cell)->held[cell % 2] = false;
}

void
declare_cells (struct emitter *e, const struct ir_held_pair *held, struct cells *cells)
{
  for (uint32_t i = 0; i < IR_CELLS / 2; i++)
    {
      struct pair *pair = &cells->pairs[i];
      *pair = (struct pair){ .held = { held[i].held[0], held[i].held[1] } };
      if (held[i].form != IR_AS_HALVES)
        pair->whole.value = BUILD (Phi, held[i].form == IR_AS_DOUBLE ? LLVMDoubleTypeInContext (e->context) : e->i64);
      for (uint32_t half = 0; half < 2; half++)
        if (held[i].form == IR_AS_HALVES && pair->held[half])
          pair->halves[half].value = BUILD (Phi, e->i32);
    }
}

void
pass_cells (struct emitter *e, const struct cells *phis)
{
  LLVMValueRef targets[IR_CELLS], values[IR_CELLS];
  uint32_t count = 0;
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    {
      const struct pair *pair = &phis->pairs[cell / 2];
      const bool wide = cell % 2 == 0 && pair->whole.value;
      LLVMValueRef phi = targets[count] = wide ? pair->whole.value : pair->halves[cell % 2].value;
      if (!phi)
        continue;
      LLVMValueRef value = read_cell (e, cell, wide);
      values[count++]
          = LLVMGetTypeKind (LLVMTypeOf (phi)) == LLVMDoubleTypeKind ? as_float (e, value) : as_integer (e, value);
    }
  /* Making a value may have begun a new basic block.  */
  for (uint32_t i = 0; i < count; i++)
    LLVMAddIncoming (targets[i], &values[i], &(LLVMBasicBlockRef){ LLVMGetInsertBlock (e->builder) }, 1);
}
