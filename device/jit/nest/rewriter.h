/* rewriter.h - What frame.c and facts.c share.  */
#pragma once
#include "device/jit/nest/frame.h"

struct rewriter
{
  struct frame *frame;
  struct ir_builder *b;
  const struct ir_block *block;
  int64_t offset;
  bool in_callee, failed;
  struct facts *facts;      /* As the block began, but for FACT_SAVED_LANES.  */
  ir_ref written[IR_CELLS]; /* What cells have got so far.  */

  /* For each old node.  */
  struct ir_shape shapes[IR_MAX_NODES];
  struct rewritten
  {
    ir_ref first_lane;
    bool restores; /* A load of the other lanes of vector register REG.  */
    uint16_t reg;
    ir_ref *lanes; /* A load of some lanes.  */
  } nodes[IR_MAX_NODES];
};

/* Whether the new node REF is the stack pointer on entry, or its low half, plus *OFFSET.  */
bool facts_frame_offset (const struct rewriter *r, ir_ref ref, int32_t *offset);

/* Note that the stack must reach from OFFSET for BYTES bytes, with no carry into the upper half of its address.  */
void facts_rely_on (struct rewriter *r, int32_t offset, int32_t bytes);

/* As ir_op3, but keeps addresses of the stack and of code recognisable.  */
ir_ref facts_op (struct rewriter *r, enum ir_op op, ir_ref x, ir_ref y, ir_ref z);

/* What CELL held as the block began.  */
ir_ref facts_read (struct rewriter *r, uint32_t cell);

struct fact facts_about (const struct rewriter *r, ir_ref ref);
