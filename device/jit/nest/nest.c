#include "device/jit/nest/nest.h"
#include "device/jit/compiler/allocate.h"
#include "device/jit/nest/prepare.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum
{
  /* Fixed addresses this close together share a window.  */
  FIXED_SITE_REACH = 1 << 12,
  /* A coherent load may be waiting for a wave that cannot run, so it counts as this much work.  */
  POLLING_WORK = 64
};

struct flow
{
  struct emitter *e;
  struct ir_nest *nest;
  struct prepared prepared;
  struct ir_step_registers *registers;
  struct start
  {
    LLVMBasicBlockRef block, way_out;
    struct cells phis;
  } *starts;
  LLVMValueRef run, passes, work; /* Pointers.  */
  bool too_many_sites;
  uint32_t step;
};

void
nest_begin_function (struct emitter *e, uint32_t lanes)
{
  LLVMTypeRef parameters[NEST_PARAMETERS] = { e->pointer, e->pointer, e->i64, e->i32 };
  begin_function (e, LLVMFunctionType (LLVMVoidTypeInContext (e->context), parameters, NEST_PARAMETERS, false));
  own_parameter (e, NEST_ROWS, sizeof (uint32_t) * IR_NEST_ROWS * lanes);
  own_parameter (e, NEST_RUN, sizeof (struct ir_nest_run));
  e->state = LLVMGetParam (e->function, NEST_ROWS);
  e->entry_address = LLVMGetParam (e->function, NEST_ADDRESS);
  e->row_lanes = lanes;
}

static void
store_row (struct emitter *e, uint32_t row, LLVMValueRef value)
{
  store (e, value, byte_offset (e, e->state, sizeof (uint32_t) * row * e->row_lanes), 4);
}

/* Several lanes share the counters, so those must not become values before the widening.  */
static LLVMValueRef
shared_if_wide (const struct emitter *e, LLVMValueRef access)
{
  LLVMSetVolatile (access, e->row_lanes > 1);
  return access;
}

static LLVMValueRef
add_to (struct emitter *e, LLVMValueRef counter, LLVMValueRef amount)
{
  LLVMValueRef sum = BUILD (Add, shared_if_wide (e, load (e, e->i64, counter, 8)), amount);
  shared_if_wide (e, store (e, sum, counter, 8));
  return sum;
}

static LLVMValueRef
active_lanes (struct emitter *e)
{
  if (e->row_lanes == 1)
    return constant (e->i64, 1);
  LLVMTypeRef type = LLVMFunctionType (e->i64, NULL, 0, false);
  LLVMValueRef function
      = LLVMGetNamedFunction (e->module, NEST_COUNT_LANES) ?: LLVMAddFunction (e->module, NEST_COUNT_LANES, type);
  return BUILD (Call2, type, function, NULL, 0);
}

static LLVMBasicBlockRef
checkpoint_way_out (const struct flow *flow)
{
  return flow->starts[flow->prepared.checkpoints[flow->step]].way_out;
}

/* Go on if CONDITION holds; else go back, for REASON and with any ADDRESS.  */
static void
require (const struct flow *flow, LLVMValueRef condition, uint32_t reason, LLVMValueRef address)
{
  struct emitter *e = flow->e;
  LLVMBasicBlockRef on = new_block (e), back = new_block (e);
  branch_likely (e, condition, on, back);
  LLVMPositionBuilderAtEnd (e->builder, back);
  store_row (e, IR_ROW_REASON, constant (e->i32, reason));
  for (uint32_t half = 0; address && half < 2; half++)
    store_row (e, IR_ROW_MISSED_LOW + half, emit_half (e, address, half));
  LLVMBuildBr (e->builder, checkpoint_way_out (flow));
  LLVMPositionBuilderAtEnd (e->builder, on);
}

static LLVMValueRef
run_field (const struct flow *flow, size_t member)
{
  return byte_offset (flow->e, flow->run, member);
}

/* Once a lane has left, the others end their turn too, so that it can join them again.  */
static void
end_turn (const struct flow *flow)
{
  struct emitter *e = flow->e;
  LLVMValueRef left = shared_if_wide (e, load (e, e->i64, flow->passes, 8));
  shared_if_wide (e, store (e, constant (e->i64, 0), flow->passes, 8));
  add_to (e, run_field (flow, offsetof (struct ir_nest_run, forgone)), left);
}

static void
emit_way_out (const struct flow *flow)
{
  struct emitter *e = flow->e;
  LLVMPositionBuilderAtEnd (e->builder, flow->starts[flow->step].way_out);
  const struct cells cells = e->cells;
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    if (cell_is_held (e, cell) && ir_registers_have (&flow->prepared.saved[flow->step], cell))
      store_cell (e, cell);
  e->cells = cells;
  store_row (e, IR_ROW_LOCATION, constant (e->i32, flow->prepared.region->steps[flow->step].location));
  if (e->row_lanes > 1)
    end_turn (flow);
  else
    {
      store (e, load (e, e->i64, flow->work, 8), run_field (flow, offsetof (struct ir_nest_run, work)), 8);
      store (e, load (e, e->i64, flow->passes, 8), run_field (flow, offsetof (struct ir_nest_run, passes)), 8);
    }
  LLVMBuildRetVoid (e->builder);
}

static void
count_iteration (const struct flow *flow)
{
  struct emitter *e = flow->e;
  LLVMValueRef left = flow->step == 0 ? add_to (e, flow->passes, constant (e->i64, UINT64_MAX))
                                      : add_to (e, flow->work, BUILD (Neg, active_lanes (e)));
  require (flow, BUILD (ICmp, LLVMIntSGE, left, constant (e->i64, 0)),
           flow->step == 0 ? IR_LEFT_FOR_TURN : IR_LEFT_OVERWORKED, NULL);
}

static LLVMValueRef
run_constant (const struct flow *flow, LLVMTypeRef type, size_t member)
{
  static const char kind[] = "invariant.load";
  struct emitter *e = flow->e;
  LLVMValueRef value = load (e, type, run_field (flow, member), 8);
  LLVMSetMetadata (value, LLVMGetMDKindIDInContext (e->context, kind, sizeof kind - 1),
                   LLVMMetadataAsValue (e->context, LLVMMDNodeInContext2 (e->context, NULL, 0)));
  return value;
}

#define WINDOW_FIELD(type, site, field) run_constant (flow, type, offsetof (struct ir_nest_run, windows[site].field))

static uint32_t
add_site (struct flow *flow, struct ir_nest_site site)
{
  struct ir_nest *nest = flow->nest;
  flow->too_many_sites |= nest->site_count == IR_NEST_MAX_SITES;
  if (!flow->too_many_sites)
    nest->sites[nest->site_count++] = site;
  return nest->site_count - 1;
}

/* A constant or a variable of the image.  */
static LLVMValueRef
locate_fixed (struct flow *flow, int64_t offset, uint32_t bytes, bool written)
{
  struct emitter *e = flow->e;
  struct ir_nest_site *sites = flow->nest->sites;
  uint32_t site = 0;
  while (site < flow->nest->site_count
         && !(sites[site].fixed && sites[site].written == written
              && llabs (offset - sites[site].offset) < FIXED_SITE_REACH))
    site++;
  if (site == flow->nest->site_count)
    site = add_site (flow, (struct ir_nest_site){ .written = written, .fixed = true, .offset = offset });
  const int64_t end = MAX (sites[site].offset + sites[site].bytes, offset + bytes);
  sites[site].offset = MIN (sites[site].offset, offset);
  sites[site].bytes = end - sites[site].offset;
  return advance (e, WINDOW_FIELD (e->pointer, site, host), constant (e->i64, offset));
}

static LLVMValueRef
locate (struct flow *flow, ir_ref root, int64_t offset, uint32_t bytes, bool written)
{
  struct emitter *e = flow->e;
  const struct ir_node *node = &e->block->nodes[root];
  if (node->op == IR_CODE_ADDRESS)
    return locate_fixed (flow, (e->location & ~(int64_t)IR_VARIANT_MASK) + (int64_t)node->imm + offset, bytes, written);
  const uint32_t site = add_site (flow, (struct ir_nest_site){ .bytes = bytes, .written = written });
  LLVMValueRef base = WINDOW_FIELD (e->i64, site, base);
  LLVMValueRef distance = BUILD (Sub, BUILD (Add, integer_of (e, root), constant (e->i64, offset)), base);
  require (flow, BUILD (ICmp, LLVMIntULT, distance, WINDOW_FIELD (e->i64, site, limit)), site, distance);
  return advance (e, WINDOW_FIELD (e->pointer, site, host), distance);
}

static LLVMValueRef
host_pointer (struct flow *flow, const struct ir_node *access)
{
  struct emitter *e = flow->e;
  uint32_t offset;
  const int32_t index = ir_span_of (e->block, e->shapes, &e->spans, access, &offset);
  if (index < 0)
    return locate (flow, access->arg[0], 0, 1U << access->access.log2_size, access->op == IR_STORE);
  const struct ir_span *span = &e->spans.spans[index];
  if (!e->span_hosts[index])
    e->span_hosts[index] = locate (flow, span->root, span->offset, span->bytes, span->written);
  return advance (e, e->span_hosts[index], constant (e->i64, offset));
}

/* No load follows a store in a block, so the stores can wait until every check has passed.  */
static void
emit_accesses (struct flow *flow)
{
  struct emitter *e = flow->e;
  const struct ir_node *nodes = e->block->nodes;
  ir_find_spans (e->block, e->shapes, &e->spans);
  memset (e->span_hosts, 0, sizeof e->span_hosts);
  for (uint32_t i = 1; i < e->block->first_put; i++)
    if (nodes[i].op == IR_LOAD)
      e->emitted[i].value = access_at (e, &nodes[i], host_pointer (flow, &nodes[i]), NULL);
    else if (nodes[i].op == IR_STORE)
      e->emitted[i].value = host_pointer (flow, &nodes[i]);
  for (uint32_t i = 1; i < e->block->first_put; i++)
    if (nodes[i].op == IR_STORE)
      access_at (e, &nodes[i], e->emitted[i].value, integer_of (e, nodes[i].arg[2]));
    else if (nodes[i].op == IR_LOAD && nodes[i].access.coherent)
      add_to (e, flow->work, BUILD (Mul, active_lanes (e), constant (e->i64, -(uint64_t)POLLING_WORK)));
}

static void
go_to (const struct flow *flow, int32_t next)
{
  struct emitter *e = flow->e;
  const uint32_t mark = e->remembered_count;
  if (next != IR_LEAVE)
    pass_cells (e, &flow->starts[next].phis);
  LLVMBuildBr (e->builder, next == IR_LEAVE ? checkpoint_way_out (flow) : flow->starts[next].block);
  forget_since (e, mark);
}

static void
emit_exit (const struct flow *flow)
{
  struct emitter *e = flow->e;
  const struct ir_step *steps = flow->prepared.region->steps;
  const int16_t *next = steps[flow->step].next;
  if (e->block->exit == IR_INDIRECT && next[0] != IR_LEAVE)
    require (flow,
             BUILD (ICmp, LLVMIntEQ, integer_of (e, e->block->value),
                    BUILD (Add, e->entry_address, constant (e->i64, steps[next[0]].location))),
             IR_LEFT_ELSEWHERE, NULL);
  if (e->block->exit != IR_BRANCH)
    {
      go_to (flow, next[0]);
      return;
    }

  /* What both sides need is made before they part.  */
  for (uint32_t i = e->block->first_put; i < e->block->node_count; i++)
    value_of (e, e->block->nodes[i].arg[0]);
  LLVMValueRef taken = as_condition (e, value_of (e, e->block->value));
  LLVMBasicBlockRef sides[2] = { new_block (e), new_block (e) };
  bool leaves[2];
  for (size_t side = 0; side < 2; side++)
    leaves[side] = next[side] == IR_LEAVE || (steps[next[side]].next[0] & steps[next[side]].next[1]) == IR_LEAVE;
  if (leaves[0] != leaves[1])
    branch_likely (e, leaves[0] ? taken : BUILD (Not, taken), sides[leaves[0]], sides[leaves[1]]);
  else
    LLVMBuildCondBr (e->builder, taken, sides[1], sides[0]);
  for (size_t side = 0; side < 2; side++)
    {
      LLVMPositionBuilderAtEnd (e->builder, sides[side]);
      go_to (flow, next[side]);
    }
}

static void
emit_step (struct flow *flow)
{
  static const ir_register_shapes no_shapes;
  struct emitter *e = flow->e;
  struct start *start = &flow->starts[flow->step];
  begin_step (e, flow->prepared.region, flow->step, no_shapes, &start->phis, flow->registers);
  memset (e->shapes, 0, e->block->node_count * sizeof *e->shapes);
  if (flow->prepared.checkpoints[flow->step] == (int32_t)flow->step)
    {
      start->way_out = new_block (e);
      emit_way_out (flow);
    }
  LLVMPositionBuilderAtEnd (e->builder, start->block);
  if (flow->prepared.heads_loop[flow->step])
    count_iteration (flow);
  emit_accesses (flow);
  end_step (e);
  emit_exit (flow);
}

static LLVMValueRef
counter (const struct flow *flow, size_t member)
{
  struct emitter *e = flow->e;
  LLVMValueRef shared = run_field (flow, member);
  if (e->row_lanes > 1)
    return shared;
  LLVMValueRef own = BUILD (Alloca, e->i64);
  store (e, load (e, e->i64, shared, 8), own, 8);
  return own;
}

static void
emit_steps (struct flow *flow, uint32_t lanes)
{
  struct emitter *e = flow->e;
  const uint32_t count = flow->prepared.region->step_count;
  nest_begin_function (e, lanes);
  flow->run = LLVMGetParam (e->function, NEST_RUN);
  flow->passes = counter (flow, offsetof (struct ir_nest_run, passes));
  flow->work = counter (flow, offsetof (struct ir_nest_run, work));
  e->port = run_constant (flow, e->pointer, offsetof (struct ir_nest_run, port));

  LLVMBasicBlockRef entry = LLVMGetInsertBlock (e->builder);
  for (uint32_t i = 0; i < count; i++)
    {
      LLVMPositionBuilderAtEnd (e->builder, flow->starts[i].block = new_block (e));
      declare_cells (e, flow->registers[i].pairs, &flow->starts[i].phis);
    }
  LLVMPositionBuilderAtEnd (e->builder, entry);
  go_to (flow, 0);
  for (; flow->step < count; flow->step++)
    emit_step (flow);
}

LLVMModuleRef
nest_emit (LLVMContextRef context, const struct ir_region *region, struct ir_nest *nest)
{
  struct flow flow = { .nest = nest };
  if (!nest_prepare (region, &flow.prepared, nest))
    return NULL;
  const uint32_t count = flow.prepared.region->step_count;
  flow.e = emitter_create (LLVMModuleCreateWithNameInContext ("nest", context));
  flow.starts = allocate (count, sizeof *flow.starts);
  flow.registers = allocate (count, sizeof *flow.registers);
  ir_region_registers (flow.prepared.region, flow.prepared.saved, flow.registers);
  emit_steps (&flow, region->lanes);

  LLVMModuleRef module = flow.e->module;
  emitter_destroy (flow.e);
  free (flow.starts);
  free (flow.registers);
  nest_prepared_free (&flow.prepared);
  return flow.too_many_sites ? NULL : module;
}
