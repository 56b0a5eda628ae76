/* multigrid.h - Plain aggregation multigrid with Gauss-Seidel smoothing.  */
#pragma once
#include "solver/direct.h"
#include "solver/level.h"

enum
{
  MAX_GRIDS = 40
};

struct grid
{
  struct level level;
  struct merged sums;               /* Of the finer grid's rows.  */
  const int32_t *members, *parents; /* Between this grid and the finer one.  */
  void *rhs, *x, *defect;
};

/* Starts as all zeros.  Grid 0 is a copy of the caller's level.  */
struct multigrid
{
  struct grid grids[MAX_GRIDS];
  int32_t count;
  bool is_symmetric;
  bool is_current; /* The analysis has just done the next factorisation's work.  */
  struct direct coarsest;
  void *inverse; /* Of the last grid's matrix, unless that is only smoothed.  */
};

/* Choose the grids below FINE, which holds M, by M's present values.  */
void multigrid_analyse (struct multigrid *mg, const struct level *fine, const struct matrix *m, const int32_t *order,
                        bool is_symmetric);
/* Compute the coarse matrices, and factorise them.  The caller factorises the fine one.  */
void multigrid_factor (struct multigrid *mg, const struct matrix *m);
void multigrid_apply (const struct multigrid *mg, const void *rhs, void *x);

/* The colouring that the smoother needs.  Flows gain from an order that follows the mesh.  */
static inline int32_t
smoother_colouring (bool is_symmetric)
{
  return is_symmetric ? FEW_COLOURS : 8;
}
