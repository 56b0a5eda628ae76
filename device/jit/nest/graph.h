/* graph.h - Order, dominators and loops of a flow graph whose entry is node 0.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum
{
  GRAPH_NONE = -1
};

struct graph_node
{
  int32_t next[2]; /* The caller's to fill.  */
  int32_t rank;    /* In the order, or GRAPH_NONE if the entry does not lead here.  */
  int32_t dominator;
  int32_t loop;  /* The head of the innermost loop that the node is in, which may be itself.  */
  int32_t outer; /* For a head, that of the loop around its own.  */
  bool heads_loop;
};

struct graph
{
  uint32_t count, reached;
  struct graph_node *nodes;
  int32_t *order; /* Reverse postorder: only an edge to the head of a loop goes backwards.  */
};

/* With no edges.  */
struct graph graph_create (uint32_t count);
void graph_destroy (struct graph *graph);

/* Fill in the order, the ranks and HEADS_LOOP.  */
void graph_order (struct graph *graph);

/* After that, fill in the rest.  False if a loop has several entries.  */
bool graph_find_loops (struct graph *graph);

/* Whether NODE is in the loop of HEAD.  GRAPH_NONE stands for the whole graph.  */
bool graph_in_loop (const struct graph *graph, int32_t node, int32_t head);
