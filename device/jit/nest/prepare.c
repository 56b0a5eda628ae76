#include "device/jit/nest/prepare.h"
#include "device/jit/compiler/allocate.h"
#include "device/jit/nest/frame.h"
#include "device/jit/nest/graph.h"

#include <string.h>
#include <sys/param.h>

struct step
{
  struct ir_block *block; /* NULL if a nest cannot hold it.  */
  int64_t location;
  int32_t next[2];
  int32_t original; /* The step whose liveness holds here, or IR_LEAVE.  */
  uint32_t depth;   /* Of calls.  */
  bool reached, stale;
  struct facts facts;
};

struct preparer
{
  const struct ir_region *region;
  struct frame frame;
  uint32_t count;
  struct step *steps;
};

static bool
stores (const struct ir_block *block)
{
  for (uint32_t i = 1; i < block->first_put; i++)
    if (block->nodes[i].op == IR_STORE)
      return true;
  return false;
}

/* All of a block's checks come before its stores, and there is no checkpoint in a callee.  */
static bool
stores_too_early (const struct ir_block *block)
{
  bool stored = false;
  for (uint32_t i = 1; i < block->first_put; i++)
    if (block->nodes[i].op == IR_STORE)
      stored = true;
    else if (block->nodes[i].op == IR_LOAD && stored)
      return true;
  return stored && (block->exit == IR_INDIRECT || block->linkage != IR_LOCAL);
}

/* Slots take the place of the vector registers that no step uses.  */
static uint32_t
slot_limit (const struct ir_region *region)
{
  uint32_t used = IR_LANE_ID_REGISTER + 1;
  for (uint32_t step = 0; step < region->step_count; step++)
    {
      const struct ir_block *block = ir_step_block (region, step);
      for (const struct ir_node *node = block->nodes; node < block->nodes + block->node_count; node++)
        if (node->op == IR_GET_VECTOR || node->op == IR_PUT_VECTOR)
          used = MAX (used, node->imm + 1);
        else if ((node->op == IR_GET || node->op == IR_PUT) && node->imm < IR_FIRST_SCALAR_WORD)
          used = MAX (used, node->imm / IR_LANES + 2);
    }
  return used < FRAME_POINTER_CELL ? (FRAME_POINTER_CELL - used) / 2 : 0;
}

static void
arrive (struct step *step, const struct facts *facts, uint32_t depth)
{
  if (!step->reached)
    {
      step->facts = *facts;
      step->depth = depth;
      step->reached = step->stale = true;
    }
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    {
      struct fact *known = &step->facts.cells[cell];
      if (known->kind != FACT_NONE && memcmp (known, &facts->cells[cell], sizeof *known) != 0)
        {
          *known = (struct fact){ FACT_NONE, 0 };
          step->stale = true;
        }
    }
}

static void
rewrite_step (struct preparer *p, uint32_t index)
{
  struct step *step = &p->steps[index];
  const struct ir_block *block = ir_step_block (p->region, index);
  struct facts facts = step->facts;
  step->stale = false;
  free (step->block);
  step->block = frame_rewrite (&p->frame, block, step->location & ~(int64_t)IR_VARIANT_MASK, step->depth > 0, &facts);
  if (step->block && stores_too_early (step->block))
    {
      free (step->block);
      step->block = NULL;
    }
  for (uint32_t side = 0; side < 2; side++)
    if ((step->next[side] = ir_step_next (p->region, index, side)) != IR_LEAVE && step->block)
      arrive (&p->steps[step->next[side]], &facts,
              step->depth + (block->linkage == IR_CALL) - (block->linkage == IR_RETURN));
}

static void
follow_facts (struct preparer *p)
{
  for (uint32_t i = 0; i < p->count; i++)
    {
      free (p->steps[i].block);
      p->steps[i] = (struct step){ .location = p->region->steps[i].location, .original = (int32_t)i };
    }
  struct facts entry;
  frame_entry_facts (&entry);
  arrive (&p->steps[0], &entry, 0);
  for (bool again = true; again;)
    {
      again = false;
      for (uint32_t i = 0; i < p->count; i++)
        if (p->steps[i].stale)
          {
            rewrite_step (p, i);
            again = true;
          }
    }
}

static void
rewrite_steps (struct preparer *p)
{
  memset (p->frame.lanes, 1, sizeof p->frame.lanes);
  do
    {
      p->frame.lanes_grew = false;
      follow_facts (p);
    }
  while (p->frame.lanes_grew);

  /* Earlier rounds relied on facts that have since fallen.  */
  p->frame.start = p->frame.end = 0;
  for (uint32_t slot = 0; slot < p->frame.slot_count; slot++)
    p->frame.slots[slot].kept[0] = p->frame.slots[slot].kept[1] = false;
  for (uint32_t i = 0; i < p->count; i++)
    if (p->steps[i].block)
      rewrite_step (p, i);
}

/* A step that has stored cannot go back, so it leaves through an empty step, which is a checkpoint.  */
static void
add_ways_out (struct preparer *p)
{
  for (uint32_t i = 0; i < p->region->step_count; i++)
    for (uint32_t side = 0; p->steps[i].block && side < (p->steps[i].block->exit == IR_BRANCH ? 2U : 1U); side++)
      {
        struct step *step = &p->steps[i];
        if (step->next[side] != IR_LEAVE && p->steps[step->next[side]].block)
          continue;
        step->next[side] = IR_LEAVE;
        if (!stores (step->block))
          continue;
        struct ir_block *empty = allocate (1, sizeof *empty + sizeof *empty->nodes);
        empty->node_count = empty->first_put = 1;
        step->next[side] = (int32_t)p->count;
        p->steps[p->count++]
            = (struct step){ .block = empty,
                             .location = (step->location & ~(int64_t)IR_VARIANT_MASK) + step->block->target[side],
                             .next = { IR_LEAVE, IR_LEAVE },
                             .original = p->region->steps[i].next[side] };
      }
}

static struct ir_region *
pack_steps (const struct preparer *p, const struct graph *graph)
{
  size_t size = ir_region_header_size (graph->reached);
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    size += ir_block_size (p->steps[graph->order[rank]].block);
  struct ir_region *region = allocate (1, size);
  region->size = ir_region_header_size (graph->reached);
  region->step_count = region->known_count = graph->reached;
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    {
      const struct step *step = &p->steps[graph->order[rank]];
      int16_t next[2];
      for (size_t side = 0; side < 2; side++)
        next[side] = (int16_t)(step->next[side] == IR_LEAVE ? IR_LEAVE : graph->nodes[step->next[side]].rank);
      ir_region_append (region, rank, step->location, step->block, next);
    }
  return region;
}

static void
place_checkpoints (const struct preparer *p, const struct graph *graph, struct prepared *prepared)
{
  int32_t *checkpoints = prepared->checkpoints;
  for (int32_t rank = 0; rank < (int32_t)graph->reached; rank++)
    {
      const int32_t index = graph->order[rank];
      prepared->heads_loop[rank] = graph->nodes[index].heads_loop;
      checkpoints[rank] = prepared->heads_loop[rank] && p->steps[index].depth == 0 ? rank : IR_LEAVE;
    }
  for (int32_t rank = 0; rank < (int32_t)graph->reached; rank++)
    for (size_t side = 0; side < 2; side++)
      {
        const int32_t next = prepared->region->steps[rank].next[side];
        if (next <= rank)
          continue;
        const bool inherits = !stores (ir_step_block (prepared->region, rank))
                              && (checkpoints[next] == IR_LEAVE || checkpoints[next] == checkpoints[rank]);
        checkpoints[next] = inherits ? checkpoints[rank] : next;
      }
}

static void
list_variables (const struct preparer *p, const struct ir_region *region, struct ir_nest *nest)
{
  bool used[IR_CELLS] = { false }, written[IR_CELLS] = { false };
  for (uint32_t step = 0; step < region->step_count; step++)
    {
      const struct ir_block *block = ir_step_block (region, step);
      for (const struct ir_node *node = block->nodes; node < block->nodes + block->node_count; node++)
        for (uint32_t count = 0, cell = node->op == IR_GET || node->op == IR_PUT ? ir_cells_of (node, &count) : 0;
             count > 0; count--, cell++)
          {
            used[cell] = true;
            written[cell] |= node->op == IR_PUT;
          }
    }
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    {
      struct ir_nest_variable variable = { cell, false, written[cell], (int32_t)ir_word_of_cell (cell) };
      const uint32_t slot = (FRAME_POINTER_CELL - 1 - cell) / 2;
      if (cell / 2 == FRAME_POINTER_CELL / 2)
        variable.place = (int32_t)ir_scalar_word (IR_STACK_POINTER + cell % 2);
      else if (slot < p->frame.slot_count)
        {
          const struct frame_slot *pair = &p->frame.slots[slot];
          used[cell] &= pair->kept[cell % 2];
          variable.in_frame = !pair->of_lanes;
          variable.place = pair->offset + (int32_t)(cell % 2) * (pair->of_lanes ? IR_LANES : 4);
        }
      if (used[cell])
        nest->variables[nest->variable_count++] = variable;
    }
  nest->frame_start = p->frame.start;
  nest->frame_end = p->frame.end;
}

/* After leaving, the original code runs, so its liveness counts.  */
static void
list_saved_cells (const struct preparer *p, const struct graph *graph, const struct ir_nest *nest,
                  struct prepared *prepared)
{
  struct ir_step_registers *registers = allocate (p->region->known_count, sizeof *registers);
  ir_region_registers (p->region, NULL, registers);
  for (int32_t rank = 0; rank < (int32_t)graph->reached; rank++)
    {
      const int32_t original = p->steps[graph->order[rank]].original;
      for (const struct ir_nest_variable *v = nest->variables; v < nest->variables + nest->variable_count; v++)
        if (prepared->checkpoints[rank] == rank && v->written
            && (v->in_frame || original == IR_LEAVE || ir_word_is_live (&registers[original].live, v->place)))
          prepared->saved[rank].bits[v->row / 64] |= UINT64_C (1) << v->row % 64;
    }
  free (registers);
}

bool
nest_prepare (const struct ir_region *region, struct prepared *prepared, struct ir_nest *nest)
{
  struct preparer *p = allocate (1, sizeof *p);
  p->region = region;
  p->count = region->step_count;
  p->steps = allocate (3 * (size_t)p->count, sizeof *p->steps);
  p->frame.slot_limit = slot_limit (region);
  rewrite_steps (p);
  add_ways_out (p);

  struct graph graph = graph_create (p->count);
  for (uint32_t i = 0; i < p->count; i++)
    if (p->steps[i].block)
      memcpy (graph.nodes[i].next, p->steps[i].next, sizeof p->steps[i].next);
  graph_order (&graph);
  const bool loops = graph.nodes[0].heads_loop;
  if (loops)
    {
      *prepared = (struct prepared){ pack_steps (p, &graph), allocate (graph.reached, sizeof (bool)),
                                     allocate (graph.reached, sizeof (int32_t)),
                                     allocate (graph.reached, sizeof (struct ir_registers)) };
      place_checkpoints (p, &graph, prepared);
      list_variables (p, prepared->region, nest);
      list_saved_cells (p, &graph, nest, prepared);
    }

  graph_destroy (&graph);
  for (uint32_t i = 0; i < p->count; i++)
    free (p->steps[i].block);
  free (p->steps);
  free (p);
  return loops;
}

void
nest_prepared_free (struct prepared *prepared)
{
  free (prepared->region);
  free (prepared->heads_loop);
  free (prepared->checkpoints);
  free (prepared->saved);
}
