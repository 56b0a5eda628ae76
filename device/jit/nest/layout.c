/* layout.c - Arrange the scalar function's blocks as a tree.  A block comes after all that lead to it, and if no lane
   comes to it, none comes to its children.  */
#include "device/jit/compiler/allocate.h"
#include "device/jit/nest/widener.h"

enum
{
  ACCESS_COST = 16,
  LOOP_COST = 64,
  CALL_COST = 256,
  MAX_FLAT_COST = 192
};

struct counterpart *
widen_counterpart (struct widener *w, const void *scalar)
{
  for (uint64_t hash = (uintptr_t)scalar * UINT64_C (0x9e3779b97f4a7c15) >> 32;; hash++)
    {
      struct counterpart *found = &w->counterparts[hash % w->capacity];
      if (!found->scalar || found->scalar == scalar)
        {
          found->scalar = scalar;
          return found;
        }
    }
}

static uint32_t
cost_of (LLVMValueRef instruction)
{
  if (LLVMIsACallInst (instruction) && !LLVMIsAFunction (LLVMGetCalledValue (instruction)))
    return CALL_COST;
  return (LLVMIsALoadInst (instruction) || LLVMIsAStoreInst (instruction)) && !LLVMGetVolatile (instruction)
             ? ACCESS_COST
             : 1;
}

static void
list_blocks (struct widener *w)
{
  w->graph = graph_create (LLVMCountBasicBlocks (w->scalar_function));
  w->blocks = allocate (w->graph.count, sizeof *w->blocks);
  struct wide_block *block = w->blocks;
  w->capacity = 2 * NEST_PARAMETERS;
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock (w->scalar_function); b; b = LLVMGetNextBasicBlock (b), block++)
    {
      *block = (struct wide_block){ .scalar = b, .first_child = GRAPH_NONE, .next_sibling = GRAPH_NONE };
      w->capacity += 2;
      EACH_INSTRUCTION (instruction, b)
      {
        block->cost += cost_of (instruction);
        w->capacity += 2;
      }
    }
  w->counterparts = allocate (w->capacity, sizeof *w->counterparts);
  for (int32_t i = 0; i < (int32_t)w->graph.count; i++)
    {
      widen_counterpart (w, w->blocks[i].scalar)->block = i;
      EACH_INSTRUCTION (instruction, w->blocks[i].scalar) widen_counterpart (w, instruction)->block = i;
    }
}

static void
list_edges (struct widener *w)
{
  for (uint32_t i = 0; i < w->graph.count; i++)
    {
      LLVMValueRef exit = LLVMGetBasicBlockTerminator (w->blocks[i].scalar);
      if (!LLVMIsABranchInst (exit))
        w->failed |= LLVMGetNumSuccessors (exit) > 0;
      else
        for (uint32_t side = 0; side < LLVMGetNumSuccessors (exit); side++)
          {
            const int32_t next = widen_counterpart (w, LLVMGetSuccessor (exit, side))->block;
            w->graph.nodes[i].next[side] = next;
            w->blocks[next].predecessors++;
          }
    }
}

static void
find_ways_out (struct widener *w)
{
  const struct graph *graph = &w->graph;
  for (uint32_t rank = graph->reached; rank-- > 0;)
    {
      const int32_t index = graph->order[rank], *next = graph->nodes[index].next;
      w->blocks[index].leaves = (next[0] == GRAPH_NONE || w->blocks[next[0]].leaves)
                                && (next[1] == GRAPH_NONE || w->blocks[next[1]].leaves);
    }
}

/* Whether the loop of HEAD sets a number to a constant as it begins, as one that the program has does.  */
static bool
starts_afresh (struct widener *w, int32_t head)
{
  EACH_PHI (phi, w->blocks[head].scalar)
  for (uint32_t edge = 0; edge < LLVMCountIncoming (phi) && LLVMTypeOf (phi) != w->e->i1; edge++)
    if (LLVMIsConstant (LLVMGetIncomingValue (phi, edge))
        && !graph_in_loop (&w->graph, widen_counterpart (w, LLVMGetIncomingBlock (phi, edge))->block, head))
      return true;
  return false;
}

/* GCC's jump threading makes one loop into several, each inside the next.  To run each until all its lanes are done
   would multiply their iterations, so a small loop takes over the blocks of such inner loops.  */
static void
flatten_if_small (struct widener *w, int32_t head)
{
  struct graph *graph = &w->graph;
  uint32_t own = 0, inner = 0;
  for (int32_t i = 0; i < (int32_t)graph->count; i++)
    if (i != head && graph->nodes[i].heads_loop && graph_in_loop (graph, i, head) && starts_afresh (w, i))
      return;
    else if (graph_in_loop (graph, i, head))
      *(graph->nodes[i].loop == head ? &own : &inner) += w->blocks[i].cost;
  if (inner == 0 || own + inner > MAX_FLAT_COST || own > inner + ACCESS_COST)
    return;
  w->blocks[head].flat = true;
  for (int32_t i = 0; i < (int32_t)graph->count; i++)
    if (i != head && graph_in_loop (graph, i, head))
      {
        w->blocks[i].resumes = graph->nodes[i].heads_loop;
        graph->nodes[i].heads_loop = false;
        graph->nodes[i].loop = head;
      }
}

/* A way out runs inside the loops that all its lanes come from.  There their values are still at hand.  */
static void
place_ways_out (struct widener *w)
{
  struct graph *graph = &w->graph;
  bool *seen = allocate (graph->count, sizeof *seen);
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    for (size_t side = 0; side < 2; side++)
      {
        const int32_t from = graph->order[rank], to = graph->nodes[from].next[side];
        if (to == GRAPH_NONE || !w->blocks[to].leaves)
          continue;
        int32_t *loop = &graph->nodes[to].loop;
        if (!seen[to])
          *loop = graph->nodes[from].loop;
        seen[to] = true;
        while (!graph_in_loop (graph, from, *loop))
          *loop = graph->nodes[*loop].outer;
      }
  free (seen);
}

bool
widen_is_side_exit (const struct widener *w, int32_t index)
{
  const struct wide_block *block = &w->blocks[index];
  const int32_t *sides = w->graph.nodes[w->graph.nodes[index].dominator].next;
  return block->leaves && block->predecessors == 1 && sides[1] != GRAPH_NONE
         && !w->blocks[sides[sides[0] == index]].leaves;
}

/* A block's parent is its dominator, or else the head of the outermost loop that holds the dominator and not it.  In a
   flat loop it is the head.  */
static void
build_tree (struct widener *w)
{
  const struct graph *graph = &w->graph;
  for (uint32_t rank = graph->reached; rank-- > 1;)
    {
      const int32_t index = graph->order[rank], dominator = graph->nodes[index].dominator;
      struct wide_block *block = &w->blocks[index];
      const int32_t own_loop = graph->nodes[dominator].loop;
      const bool in_flat_loop = own_loop != GRAPH_NONE && w->blocks[own_loop].flat && !w->blocks[dominator].leaves;
      block->parent = in_flat_loop && !widen_is_side_exit (w, index) ? own_loop : dominator;
      for (int32_t loop = own_loop; !graph_in_loop (graph, index, loop); loop = graph->nodes[loop].outer)
        {
          block->parent = loop;
          block->after_loop = true;
        }
      struct wide_block *parent = &w->blocks[block->parent];
      block->next_sibling = parent->first_child;
      parent->first_child = index;
      block->cost += graph->nodes[index].heads_loop ? LOOP_COST : 0;
      parent->cost += block->leaves && !parent->leaves ? 1 : block->cost;
    }
}

void
widen_lay_out (struct widener *w)
{
  list_blocks (w);
  list_edges (w);
  graph_order (&w->graph);
  w->failed = w->failed || !graph_find_loops (&w->graph);
  if (w->failed)
    return;
  find_ways_out (w);
  for (uint32_t rank = 0, stretch = 0; rank < w->graph.reached; rank++)
    {
      const int32_t index = w->graph.order[rank];
      if (w->graph.nodes[index].heads_loop)
        flatten_if_small (w, index);
      w->blocks[index].stretch = stretch += w->blocks[index].resumes;
    }
  place_ways_out (w);
  build_tree (w);
}
