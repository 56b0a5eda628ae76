/* emitter.c - What the emission of regions and of nests begins and ends with.  */
#include "device/jit/compiler/allocate.h"
#include "device/jit/compiler/emit.h"

#include <string.h>

struct emitter *
emitter_create (LLVMModuleRef module)
{
  struct emitter *e = allocate (1, sizeof *e);
  e->module = module;
  e->context = LLVMGetModuleContext (module);
  e->builder = LLVMCreateBuilderInContext (e->context);
  e->i1 = LLVMInt1TypeInContext (e->context);
  e->i32 = LLVMInt32TypeInContext (e->context);
  e->i64 = LLVMInt64TypeInContext (e->context);
  e->pointer = LLVMPointerTypeInContext (e->context, 0);
  return e;
}

void
emitter_destroy (struct emitter *e)
{
  LLVMDisposeBuilder (e->builder);
  free (e);
}

void
begin_function (struct emitter *e, LLVMTypeRef type)
{
  static const char *const options[][2] = {
    { "prefer-vector-width", "512" },
    { "min-legal-vector-width", "512" },
    { "no-jump-tables", "true" },
    { "no-builtins", "" },
  };
  e->function = LLVMAddFunction (e->module, "region", type);
  LLVMSetVisibility (e->function, LLVMHiddenVisibility);
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    LLVMAddTargetDependentFunctionAttr (e->function, options[i][0], options[i][1]);
  LLVMAddAttributeAtIndex (e->function, LLVMAttributeFunctionIndex, attribute (e, "nounwind", 0));
  LLVMPositionBuilderAtEnd (e->builder, new_block (e));
}

void
own_parameter (struct emitter *e, uint32_t index, uint64_t bytes)
{
  LLVMAddAttributeAtIndex (e->function, index + 1, attribute (e, "noalias", 0));
  LLVMAddAttributeAtIndex (e->function, index + 1, attribute (e, "dereferenceable", bytes));
  LLVMAddAttributeAtIndex (e->function, index + 1, attribute (e, "align", 64));
}

void
begin_step (struct emitter *e, const struct ir_region *region, uint32_t step, const ir_register_shapes registers,
            const struct cells *cells, const struct ir_step_registers *live)
{
  e->block = ir_step_block (region, step);
  e->location = region->steps[step].location;
  e->registers = registers;
  ir_block_shapes (e->block, registers, e->shapes);
  struct ir_registers after = { 0 };
  for (uint32_t side = 0; side < (e->block->exit == IR_JUMP ? 1 : 2); side++)
    ir_add_live (&after, live, region->steps[step].next[side]);
  ir_block_demand (e->block, &after, e->demand);
  memset (e->emitted, 0, e->block->node_count * sizeof *e->emitted);
  e->remembered_count = 0;
  e->cells = *cells;
}

void
end_step (struct emitter *e)
{
  const struct ir_block *block = e->block;
  /* The old registers must be read before any is written.  */
  for (uint32_t i = 1; i < block->first_put; i++)
    if (block->nodes[i].op == IR_GET || block->nodes[i].op == IR_GET_VECTOR)
      {
        if (e->shapes[i].lanes)
          first_lane_of (e, i);
        if (e->shapes[i].lanes < IR_LANES)
          value_of (e, i);
      }
  for (uint32_t i = block->first_put; i < block->node_count; i++)
    assign_cells (e, &block->nodes[i]);
}
