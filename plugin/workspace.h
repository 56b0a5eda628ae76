/* workspace.h - The device memory that a launch needs while it runs: an arena for each OpenMP team and, from GCC 13 on,
   a stack for each wave.  GCC 12's stacks are the hardware's private memory.  */
#pragma once
#include "plugin/fence.h"
#include "plugin/grid.h"

struct gcn_workspace
{
  uint32_t arena_size, stack_size; /* Of each; 0 if there are none.  */
  void *arenas, *stacks;
  uint64_t arena_bytes, stack_bytes; /* Of those blocks.  */
};

/* Allocate WORKSPACE, whose sizes are set, and lower GRID's teams if they do not fit.  While other launches hold the
   memory, or a large share of the device's, the result is pending instead: try again when one has finished.  */
enum gcn_state gcn_workspace_create (struct gcn_workspace *workspace, const struct gcn_kernel *kernel,
                                     struct gcn_grid *grid, struct gcn_error *err);

/* Point WORKSPACE, whose sizes are set, at the blocks of OTHER, if those are large enough.  One of the two must disown
   them.  */
bool gcn_workspace_borrow (struct gcn_workspace *workspace, const struct gcn_workspace *other,
                           const struct gcn_grid *grid);
void gcn_workspace_disown (struct gcn_workspace *workspace);

void gcn_workspace_release (struct gcn_workspace *workspace, struct gcn_device *device);
