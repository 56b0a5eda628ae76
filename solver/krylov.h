/* krylov.h - The iterative methods.  */
#pragma once
#include "solver/system.h"

/* The system's first vectors.  */
enum
{
  RHS,
  SOLUTION,
  FIRST_WORK_VECTOR
};

/* One run of a method, from zero, on a right-hand side of norm 1.  */
struct run
{
  const struct gcnsolve_options *options;
  int32_t *iterations; /* Counted on, up to the options' limit.  */
  double target;       /* For the residual's norm.  */
  int32_t patience;    /* Give up when so many iterations have not halved it.  */
  double noise;        /* Below this, a stall is put down to rounding, and ends the run sooner.  */
  double scale;        /* From it to what the monitor is told.  */

  double norm, last_norm; /* Where it stands, and where it stood an iteration ago.  */
  double solution_norm;
  double milestone;
  int32_t done, since_milestone;
};

/* Solve for the vector SOLUTION.  RHS is overwritten.  */
void run_method (struct system *system, enum gcnsolve_method method, struct run *run);
