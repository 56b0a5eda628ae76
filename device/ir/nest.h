/* nest.h - A compiled loop nest of scalar code, and how to call it.

   A nest never asks the machine about memory.  It works on a copy of the cells and stack words that it needs, one row
   each, and on windows that stay where they are.  When anything else is needed, the wave goes back to its last
   checkpoint, a place since which it has stored nothing, and leaves from there.

   A row has a word for each of the nest's lanes.  With several, each lane is a wave, and they run in step as SIMD
   code.  */
#pragma once
#include "device/ir/port.h"

enum
{
  IR_NEST_MAX_LANES = 16,
  IR_NEST_MAX_SITES = 256,
  IR_NEST_FEW_LANES = 4, /* Vectors up to this size count as scalar code.  */

  /* A nest relies on GCC's use of these.  */
  IR_STACK_POINTER = 16,
  IR_LANE_ID_REGISTER = 1
};

/* After a row for each cell come those that say how a wave left.  */
enum
{
  IR_ROW_LOCATION = IR_CELLS, /* Less the nest's address.  */
  IR_ROW_REASON,              /* The site whose window was missed, or as below.  */
  IR_ROW_MISSED_LOW,          /* How far from the window's base.  */
  IR_ROW_MISSED_HIGH,
  IR_NEST_ROWS,

  IR_LEFT_ELSEWHERE = IR_NEST_MAX_SITES, /* The caller's default.  */
  IR_LEFT_FOR_TURN,
  IR_LEFT_OVERWORKED
};

struct ir_nest_run
{
  /* These count down, and waves leave below 0.  */
  _Alignas (64) int64_t passes; /* Of the outermost loop.  */
  int64_t work;                 /* The iterations of the other loops, in all lanes.  */

  int64_t forgone;            /* Passes that were given up.  */
  const struct ir_port *port; /* For its evaluate.  */
  uint64_t spare;
  struct ir_window windows[IR_NEST_MAX_SITES];
};

/* The code follows this header.  */
struct ir_nest
{
  _Alignas (64) uint32_t lanes; /* 0 if the region proved unsuitable; then there is no code.  */
  uint32_t variable_count, site_count;

  /* These offsets from the stack pointer must lie in the wave's stack.  From 0 on are the frames of the functions that
     the nest calls, which it never writes to memory.  */
  int32_t frame_start, frame_end;

  struct ir_nest_variable
  {
    uint16_t row;
    bool in_frame, written;
    int32_t place; /* An offset from the stack pointer, or a word of the state.  */
  } variables[IR_CELLS];

  struct ir_nest_site
  {
    uint32_t bytes;
    bool written;
    bool fixed;     /* Then it goes unchecked, and its window's host pointer is that of the nest's address.  */
    int64_t offset; /* Of a fixed site, from that address.  */
  } sites[IR_NEST_MAX_SITES];
};

typedef void ir_nest_code (uint32_t *rows, struct ir_nest_run *run, uint64_t address, uint32_t lane_mask);

static inline ir_nest_code *
ir_nest_entry (const struct ir_nest *nest)
{
  return (ir_nest_code *)(nest + 1);
}

/* Whether a nest can hold NODE, wherever it stands.  Other threads may wait for a coherent store.  */
static inline bool
ir_nest_admits (const struct ir_node *node)
{
  if (node->op == IR_STORE)
    return !node->access.coherent;
  return node->op != IR_ATOMIC && node->op != IR_FENCE && node->op != IR_CLOCK && node->op != IR_CHECK;
}

static inline bool
ir_has_lane_ids (const struct ir_state *state)
{
  uint32_t differences = 0;
  for (uint32_t lane = 0; lane < IR_LANES; lane++)
    differences |= state->vector[IR_LANE_ID_REGISTER][lane] ^ lane;
  return differences == 0;
}
