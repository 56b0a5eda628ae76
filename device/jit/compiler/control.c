/* control.c - Emit a region's function: its entry checks, its blocks, and the edges that write registers back.  */
#include "device/jit/compiler/allocate.h"
#include "device/jit/compiler/emit.h"

#include <stdlib.h>
#include <string.h>

struct flow
{
  const struct ir_region *region;
  const struct ir_step_registers *registers;
  struct start
  {
    LLVMBasicBlockRef block;
    struct cells phis;
  } *starts;
  uint32_t step;
};

static void
begin_region (struct emitter *e)
{
  LLVMTypeRef parameters[] = { e->pointer, e->pointer, e->i64 };
  begin_function (e, LLVMFunctionType (e->i64, parameters, 3, false));
  own_parameter (e, 0, sizeof (struct ir_state));
  e->state = LLVMGetParam (e->function, 0);
  e->port = LLVMGetParam (e->function, 1);
  e->entry_address = LLVMGetParam (e->function, 2);
  for (size_t i = 0; i < EMIT_BUFFERS; i++)
    {
      e->buffers[i] = BUILD (Alloca, LLVMVectorType (e->i64, IR_LANES));
      LLVMSetAlignment (e->buffers[i], 64);
    }
}

/* Whether CELL must be in memory on going to step NEXT, which may be IR_LEAVE or not compiled.  */
static bool
must_store (const struct flow *flow, uint32_t cell, int32_t next)
{
  return next == IR_LEAVE
         || (ir_registers_have (&flow->registers[next].live, cell)
             && !flow->registers[next].pairs[cell / 2].held[cell % 2]);
}

static void
store_cells (struct emitter *e, const struct flow *flow, int32_t next, int32_t other)
{
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    if (cell_is_held (e, cell) && must_store (flow, cell, next) && must_store (flow, cell, other))
      store_cell (e, cell);
}

static void
leave (struct emitter *e, LLVMValueRef location, enum ir_event event)
{
  location = BUILD (And, location, constant (e->i64, IR_LOCATION_MASK));
  LLVMBuildRet (e->builder, BUILD (Or, location, constant (e->i64, (uint64_t)event << IR_EVENT_SHIFT)));
}

/* A basic block that leaves for the location of STEP, as things stand now.  */
static LLVMBasicBlockRef
way_out (struct emitter *e, const struct flow *flow, uint32_t step, enum ir_event event)
{
  LLVMBasicBlockRef resume = LLVMGetInsertBlock (e->builder), out = new_block (e);
  LLVMPositionBuilderAtEnd (e->builder, out);
  const uint32_t mark = e->remembered_count;
  const struct cells cells = e->cells;
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    if (cell_is_held (e, cell) && ir_registers_have (&flow->registers[step].live, cell))
      store_cell (e, cell);
  leave (e, code_address (e, flow->region->steps[step].location), event);
  e->cells = cells;
  forget_since (e, mark);
  LLVMPositionBuilderAtEnd (e->builder, resume);
  return out;
}

static void
go_on_if (struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
  if (condition == constant (e->i1, true))
    return;
  LLVMBasicBlockRef on = new_block (e);
  branch_likely (e, condition, on, otherwise);
  LLVMPositionBuilderAtEnd (e->builder, on);
}

static void
enter_step (struct emitter *e, const struct flow *flow, uint32_t step)
{
  pass_cells (e, &flow->starts[step].phis);
  LLVMBuildBr (e->builder, flow->starts[step].block);
}

static void
check_assumptions (struct emitter *e, const struct flow *flow)
{
  LLVMTypeRef type = LLVMVectorType (e->i32, IR_LANES);
  LLVMValueRef differences = LLVMConstNull (type);
  for (uint64_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    {
      const struct ir_shape shape = flow->region->assumed[reg];
      if (!shape.lanes)
        continue;
      LLVMValueRef lanes = state_word (e, reg * IR_LANES), expected = sequence (e->i32, shape.lanes, 0, shape.stride);
      if (!shape.from_zero)
        expected = BUILD (Add, splat_lanes (e, load (e, e->i32, lanes, 4), shape.lanes), expected);
      differences
          = BUILD (Or, differences, padded (e, BUILD (Xor, load (e, LLVMTypeOf (expected), lanes, 64), expected)));
    }
  LLVMValueRef any = call_intrinsic (e, "llvm.vector.reduce.or", type, COUNTED (differences));
  go_on_if (e, BUILD (ICmp, LLVMIntEQ, any, constant (e->i32, 0)), way_out (e, flow, 0, IR_DECLINED));
}

static void
track_calls (struct emitter *e)
{
  if (e->block->linkage == IR_LOCAL)
    return;
  LLVMValueRef counter = byte_offset (e, e->port, offsetof (struct ir_port, call_depth));
  LLVMValueRef depth = load (e, e->i32, counter, 4), one = constant (e->i32, 1);
  if (e->block->linkage == IR_RETURN)
    {
      store (e, call_intrinsic (e, "llvm.usub.sat", e->i32, COUNTED (depth, one)), counter, 4);
      return;
    }
  LLVMValueRef slot = call_intrinsic (e, "llvm.umin", e->i32, COUNTED (depth, constant (e->i32, IR_MAX_CALLS)));
  LLVMValueRef calls = byte_offset (e, e->port, offsetof (struct ir_port, calls));
  LLVMValueRef after_call
      = BUILD (Add, BUILD (Add, e->entry_address, block_offset (e)), constant (e->i64, e->block->code_size));
  store (e, after_call, BUILD (InBoundsGEP2, e->i64, calls, COUNTED (slot)), 8);
  store (e, BUILD (Add, depth, one), counter, 4);
}

static bool
is_needed (const struct emitter *e, const struct flow *flow, const struct ir_node *put, int32_t next)
{
  return next == IR_LEAVE || ir_live_lanes (e->block, put, &flow->registers[next].live);
}

/* Store the vectors and lanes that are needed at step NEXT and, if SHARED, also at OTHER; or, if not, not at OTHER.  */
static void
store_lanes (struct emitter *e, const struct flow *flow, int32_t next, int32_t other, bool shared)
{
  for (uint32_t i = e->block->first_put; i < e->block->node_count; i++)
    {
      const struct ir_node *put = &e->block->nodes[i];
      if ((!put->vector && ir_cell_of_word (put->imm) != IR_NO_CELL) || !is_needed (e, flow, put, next)
          || is_needed (e, flow, put, other) != shared)
        continue;
      LLVMValueRef value = integer_of (e, put->arg[0]);
      if (put->vector)
        store (e, pick_lanes (e, value, value, ir_changed_lanes (e->block->nodes, put), 0, 1),
               state_word (e, put->imm * IR_LANES), 64);
      else
        store (e, value, state_word (e, put->imm), 4);
    }
}

/* Every loop has an edge that does not go forward, and there the wave pays for its turn.  */
static void
go_to (struct emitter *e, const struct flow *flow, uint32_t next)
{
  if (next <= flow->step)
    {
      LLVMValueRef counter = byte_offset (e, e->state, offsetof (struct ir_state, budget));
      LLVMValueRef budget = BUILD (Sub, load (e, e->i32, counter, 4), constant (e->i32, 1));
      store (e, budget, counter, 4);
      go_on_if (e, BUILD (ICmp, LLVMIntSGE, budget, constant (e->i32, 0)), way_out (e, flow, next, IR_CONTINUE));
    }
  enter_step (e, flow, next);
}

static void
emit_edge (struct emitter *e, const struct flow *flow, const int32_t next[2], uint32_t side)
{
  const uint32_t mark = e->remembered_count;
  const struct cells cells = e->cells;
  store_lanes (e, flow, next[side], next[!side], false);
  store_cells (e, flow, next[side], next[side]);
  if (ir_step_next (flow->region, flow->step, side) != IR_LEAVE)
    go_to (e, flow, next[side]);
  else
    leave (e,
           e->block->exit == IR_INDIRECT ? integer_of (e, e->block->value) : code_address (e, e->block->target[side]),
           e->block->event);
  e->cells = cells;
  forget_since (e, mark);
}

static void
emit_exit (struct emitter *e, const struct flow *flow)
{
  const struct ir_block *block = e->block;
  const struct ir_step *step = &flow->region->steps[flow->step];
  const bool stays[2] = { ir_step_next (flow->region, flow->step, 0) != IR_LEAVE,
                          ir_step_next (flow->region, flow->step, 1) != IR_LEAVE };
  const bool forks = block->exit == IR_BRANCH || (block->exit == IR_INDIRECT && step->next[0] != IR_LEAVE);
  const int32_t next[2] = { step->next[0], step->next[forks] };
  LLVMValueRef value = block->value ? value_of (e, block->value) : NULL;
  store_lanes (e, flow, next[0], next[1], true);
  store_cells (e, flow, next[0], next[1]);
  if (!forks)
    {
      emit_edge (e, flow, next, 0);
      return;
    }

  LLVMBasicBlockRef sides[2] = { new_block (e), new_block (e) };
  if (block->exit == IR_INDIRECT)
    {
      LLVMValueRef expected = code_address (e, flow->region->steps[next[0]].location);
      branch_likely (e, BUILD (ICmp, LLVMIntEQ, as_integer (e, value), expected), sides[0], sides[1]);
    }
  else if (stays[1] && !stays[0])
    branch_likely (e, as_condition (e, value), sides[1], sides[0]);
  else if (stays[0] && !stays[1])
    branch_likely (e, BUILD (Not, as_condition (e, value)), sides[0], sides[1]);
  else
    LLVMBuildCondBr (e->builder, as_condition (e, value), sides[1], sides[0]);
  for (uint32_t side = 0; side < 2; side++)
    {
      LLVMPositionBuilderAtEnd (e->builder, sides[side]);
      emit_edge (e, flow, next, side);
    }
}

static void
emit_step (struct emitter *e, const struct flow *flow, const ir_register_shapes registers)
{
  begin_step (e, flow->region, flow->step, registers, &flow->starts[flow->step].phis, flow->registers);
  const struct ir_block *block = e->block;
  LLVMPositionBuilderAtEnd (e->builder, flow->starts[flow->step].block);
  LLVMBasicBlockRef interpret = way_out (e, flow, flow->step, IR_INTERPRET);
  go_on_if (e, early_checks (e), interpret);
  locate_spans (e, interpret);
  if (!LLVMGetFirstUse (LLVMBasicBlockAsValue (interpret)))
    LLVMDeleteBasicBlock (interpret);

  for (uint32_t i = 1; i < block->first_put; i++)
    if (block->nodes[i].op >= IR_FIRST_EFFECT)
      e->emitted[i].value = emit_effect (e, &block->nodes[i]);
  track_calls (e);
  end_step (e);
  emit_exit (e, flow);
}

LLVMModuleRef
emit_region (LLVMContextRef context, const struct ir_region *region)
{
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext ("region", context);
  struct emitter *e = emitter_create (module);
  ir_register_shapes *shapes = allocate (region->step_count, sizeof *shapes);
  struct ir_step_registers *registers = allocate (region->known_count, sizeof *registers);
  struct flow flow = { region, registers, allocate (region->step_count, sizeof *flow.starts), 0 };
  ir_region_shapes (region, shapes);
  ir_region_registers (region, NULL, registers);

  /* Regions should seldom share windows.  */
  e->next_window = region->size / sizeof (struct ir_node) * 37;
  begin_region (e);

  LLVMBasicBlockRef entry = LLVMGetInsertBlock (e->builder);
  for (uint32_t i = 0; i < region->step_count; i++)
    {
      LLVMPositionBuilderAtEnd (e->builder, flow.starts[i].block = new_block (e));
      declare_cells (e, registers[i].pairs, &flow.starts[i].phis);
    }
  LLVMPositionBuilderAtEnd (e->builder, entry);
  check_assumptions (e, &flow);
  store (e, e->entry_address, byte_offset (e, e->port, offsetof (struct ir_port, code_address)), 8);
  enter_step (e, &flow, 0);
  for (; flow.step < region->step_count; flow.step++)
    emit_step (e, &flow, shapes[flow.step]);

  emitter_destroy (e);
  free (flow.starts);
  free (registers);
  free (shapes);
  return module;
}
