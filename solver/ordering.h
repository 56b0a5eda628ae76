/* ordering.h - Orders and colours of a matrix's rows, from its pattern alone.  */
#pragma once
#include "solver/matrix.h"

/* The rows in an order in which neighbours lie close: reverse Cuthill-McKee, or NULL if they already do.  */
const int32_t *order_rows (struct context *context, const struct bsr *graph);

static inline int32_t
row_in_order (const int32_t *order, int32_t i)
{
  return order ? order[i] : i;
}

/* Give each row a COLOUR, from 1, unlike those of its columns that come before it in ORDER; return the largest.
   With a CYCLE, colours follow the depth of a row's dependencies round and round, which keeps most of the strength
   that a factorisation has in ORDER itself.  With 0, they are few.  */
int32_t colour_rows (struct context *context, const struct bsr *graph, const int32_t *order, int32_t cycle,
                     int32_t *colour);

/* The pattern of GRAPH plus its transpose, with repeats.  It is scratch.  */
struct bsr symmetrise (struct context *context, const struct bsr *graph);
