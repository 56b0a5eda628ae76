#include "device/jit/nest/graph.h"
#include "device/jit/compiler/allocate.h"

#include <string.h>

struct graph
graph_create (uint32_t count)
{
  struct graph graph
      = { .count = count, .nodes = allocate (count, sizeof *graph.nodes), .order = allocate (count, sizeof (int32_t)) };
  for (uint32_t i = 0; i < count; i++)
    graph.nodes[i]
        = (struct graph_node){ { GRAPH_NONE, GRAPH_NONE }, GRAPH_NONE, GRAPH_NONE, GRAPH_NONE, GRAPH_NONE, false };
  return graph;
}

void
graph_destroy (struct graph *graph)
{
  free (graph->nodes);
  free (graph->order);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the size of a region.  */
static void
visit (struct graph *graph, int32_t index, bool *on_path)
{
  struct graph_node *node = &graph->nodes[index];
  node->heads_loop |= on_path[index];
  if (node->rank != GRAPH_NONE)
    return;
  node->rank = 0;
  on_path[index] = true;
  for (size_t side = 0; side < 2; side++)
    if (node->next[side] != GRAPH_NONE)
      visit (graph, node->next[side], on_path);
  on_path[index] = false;
  graph->order[graph->count - ++graph->reached] = index;
}
/* NOLINTEND(misc-no-recursion) */

void
graph_order (struct graph *graph)
{
  bool *on_path = allocate (graph->count, sizeof *on_path);
  visit (graph, 0, on_path);
  free (on_path);
  memmove (graph->order, graph->order + graph->count - graph->reached, graph->reached * sizeof *graph->order);
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    graph->nodes[graph->order[rank]].rank = (int32_t)rank;
}

static int32_t
common_dominator (const struct graph_node *nodes, int32_t a, int32_t b)
{
  while (a != b)
    if (nodes[a].rank > nodes[b].rank)
      a = nodes[a].dominator;
    else
      b = nodes[b].dominator;
  return a;
}

/* One pass is enough if every backward edge goes to a dominator, and it finds out whether that is so.  */
static bool
find_dominators (struct graph *graph)
{
  struct graph_node *nodes = graph->nodes;
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    for (size_t side = 0; side < 2; side++)
      {
        const int32_t from = graph->order[rank], to = nodes[from].next[side];
        if (to == GRAPH_NONE)
          continue;
        if (nodes[to].rank > (int32_t)rank)
          nodes[to].dominator
              = nodes[to].dominator == GRAPH_NONE ? from : common_dominator (nodes, from, nodes[to].dominator);
        else if (common_dominator (nodes, from, to) != to)
          return false;
      }
  return true;
}

/* Outer loops are marked first.  */
static void
mark_loop (struct graph *graph, int32_t head)
{
  struct graph_node *nodes = graph->nodes;
  nodes[head].outer = nodes[head].loop;
  for (bool grew = true; grew;)
    {
      grew = false;
      for (int32_t rank = (int32_t)graph->reached - 1; rank > nodes[head].rank; rank--)
        {
          struct graph_node *node = &nodes[graph->order[rank]];
          for (size_t side = 0; side < 2; side++)
            if (node->loop != head && node->next[side] != GRAPH_NONE
                && (node->next[side] == head || nodes[node->next[side]].loop == head)
                && common_dominator (nodes, graph->order[rank], head) == head)
              {
                node->loop = head;
                grew = true;
              }
        }
    }
  nodes[head].loop = head;
}

bool
graph_find_loops (struct graph *graph)
{
  if (!find_dominators (graph))
    return false;
  for (uint32_t rank = 0; rank < graph->reached; rank++)
    if (graph->nodes[graph->order[rank]].heads_loop)
      mark_loop (graph, graph->order[rank]);
  return true;
}

bool
graph_in_loop (const struct graph *graph, int32_t node, int32_t head)
{
  int32_t loop = graph->nodes[node].loop;
  while (loop != head && loop != GRAPH_NONE)
    loop = graph->nodes[loop].outer;
  return loop == head;
}
