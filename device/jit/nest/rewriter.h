/* rewriter.h - What the parts of the rewriting share.  */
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
    ir_ref lanes[IR_NEST_FEW_LANES];
    bool restores; /* A load of all the lanes of vector register REG.  */
    uint16_t reg;
    ir_ref loaded[IR_LANES]; /* For a load.  */
  } nodes[IR_MAX_NODES];
};

/* Returns a stand-in for a value like NODE.  */
static inline ir_ref
rewriter_fail (struct rewriter *r, const struct ir_node *node)
{
  r->failed = true;
  return ir_const (r->b, node && node->wide, 0);
}

/* slots.c  */
/* The cell for a LANE of vector register REG, which becomes a variable.  */
uint32_t slots_lane_cell (struct rewriter *r, uint32_t reg, uint32_t lane);
ir_ref slots_read (struct rewriter *r, int32_t offset);
void slots_write (struct rewriter *r, int32_t offset, ir_ref value);
/* Do ACCESS at OFFSET in the frame; with DATA it is a store.  */
ir_ref slots_access (struct rewriter *r, const struct ir_node *access, int32_t offset, ir_ref data);
/* Note that the lanes of REG that are no variables are saved with the vector at OFFSET.  */
void slots_save_lanes (struct rewriter *r, int32_t offset, uint32_t reg);
/* Returns the register whose lanes are saved with the vector at OFFSET, and forgets that.  */
uint32_t slots_restore_lanes (struct rewriter *r, int32_t offset);

/* facts.c  */
/* Whether the new node REF is the stack pointer on entry, or its low half, plus *OFFSET.  */
bool facts_frame_offset (const struct rewriter *r, ir_ref ref, int32_t *offset);

/* Note that the stack must reach from OFFSET for BYTES bytes, with no carry into the upper half of its address.  */
void facts_rely_on (struct rewriter *r, int32_t offset, int32_t bytes);

/* As ir_op3, but keeps addresses of the stack and of code recognisable.  */
ir_ref facts_op (struct rewriter *r, enum ir_op op, ir_ref x, ir_ref y, ir_ref z);

/* What CELL held as the block began.  */
ir_ref facts_read (struct rewriter *r, uint32_t cell);

struct fact facts_about (const struct rewriter *r, ir_ref ref);
