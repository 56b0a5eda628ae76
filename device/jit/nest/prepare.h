/* prepare.h - Turn a region into the scalar blocks of a nest, and place its checkpoints.  */
#pragma once
#include "device/ir/live.h"
#include "device/ir/nest.h"

struct prepared
{
  /* Only an edge to the head of a loop goes backwards.  Where a step has no successor, it goes back to its checkpoint.
   */
  struct ir_region *region;

  /* For each step.  */
  bool *heads_loop;
  int32_t *checkpoints;
  struct ir_registers *saved; /* At a checkpoint, the cells that must be right on leaving.  */
};

/* Fills in NEST's frame and variables.  False, with nothing to free, if no loop remains.  */
bool nest_prepare (const struct ir_region *region, struct prepared *prepared, struct ir_nest *nest);
void nest_prepared_free (struct prepared *prepared);
