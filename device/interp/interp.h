/* interp.h - Execute IR blocks one node at a time.  */
#pragma once
#include "device/ir/port.h"

/* Room for one block's values.  Each thread needs its own.  */
struct interp_scratch
{
  union interp_value
  {
    uint64_t scalar;
    void *lanes;
  } values[IR_MAX_NODES];
  _Alignas (64) uint64_t lanes[IR_MAX_NODES][IR_LANES];
};

/* Run BLOCK, which was lifted from ADDRESS.  Returns the next location and the event.  */
uint64_t interp_run (const struct ir_block *block, uint64_t address, struct ir_state *state, struct ir_port *port,
                     struct interp_scratch *scratch);
