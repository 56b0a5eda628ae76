/* span.h - Find the accesses of a block that lie close together, such as those of a stack frame.  Their addresses are
   known as the block begins, so one check there can serve them all.  A vector has a span even alone, because with no
   branch between its load and its use it need not be kept in registers.  */
#pragma once
#include "device/ir/shape.h"

enum
{
  IR_MAX_SPANS = 64
};

/* BYTES bytes from OFFSET past the value of ROOT, or past its first lane.  */
struct ir_span
{
  ir_ref root, first_access;
  int64_t offset;
  uint32_t bytes, accesses;
  bool written;
};

struct ir_spans
{
  uint32_t count;
  struct ir_span spans[IR_MAX_SPANS];
};

void ir_find_spans (const struct ir_block *block, const struct ir_shape *shapes, struct ir_spans *spans);

/* The index of the span that covers ACCESS, which starts *OFFSET bytes into it; or -1.  */
int32_t ir_span_of (const struct ir_block *block, const struct ir_shape *shapes, const struct ir_spans *spans,
                    const struct ir_node *access, uint32_t *offset);

/* How many lanes, from the first, ACCESS can touch if they are adjacent in memory; else 0.  1 for a scalar.  A mask
   that is not constant must be checked against this.  */
uint32_t ir_run_lanes (const struct ir_block *block, const struct ir_shape *shapes, const struct ir_node *access);
