/* workspace.h - The device memory that a launch needs while it runs: an arena for each OpenMP team and, from GCC 13 on,
   a stack for each wave.  GCC 12's stacks are the hardware's private memory.  */
#pragma once
#include "plugin/fence.h"
#include "plugin/grid.h"

struct gcn_workspace
{
  void *arenas, *stacks;
  uint32_t arena_size, stack_size; /* Of each; 0 if there are none.  */
};

/* Allocate WORKSPACE, whose sizes are set, and lower GRID's teams if they do not fit.  If CROWDED says that other
   launches hold such memory, the result is pending instead: try again when one has finished.  */
enum gcn_state gcn_workspace_create (struct gcn_workspace *workspace, const struct gcn_kernel *kernel,
                                     struct gcn_grid *grid, bool crowded, struct gcn_error *err);
void gcn_workspace_release (struct gcn_workspace *workspace, struct gcn_device *device);
