/* grid.h - Choose how many teams and threads a region gets.  A team or gang is one workgroup, and a thread or worker is
   one wave.  */
#pragma once
#include "plugin/executable.h"

#define GCN_LANES 64

struct gcn_grid
{
  uint32_t teams, threads;
  bool openmp;
  bool teams_requested; /* So lowering them deserves a warning.  */
};

/* ARGS is libgomp's list of a target construct's settings, or NULL.  */
struct gcn_grid gcn_grid_for_openmp (const struct gcn_kernel *kernel, void *const *args);

/* DIMS has the sizes that the construct's clauses gave at run time, or 0.  */
bool gcn_grid_for_openacc (const struct gcn_kernel *kernel, const unsigned dims[GOMP_DIM_MAX], struct gcn_grid *grid,
                           struct gcn_error *err);
