/* solver.h - A handle, and the two loops of a solve: over methods, and over steps of refinement.  */
#pragma once
#include "solver/input.h"
#include "solver/krylov.h"

enum
{
  MAX_RECIPES = 5
};

/* The methods to try, from the fastest to the sturdiest.  */
struct plan
{
  int32_t count;
  struct recipe recipes[MAX_RECIPES];
};

struct gcnsolve
{
  struct context context;
  struct gcnsolve_options options; /* With the defaults filled in.  */
  struct input input;
  double *b, *x; /* On the device, for a caller whose vectors are not.  */

  bool is_single_use;
  bool has_factors; /* Perhaps of earlier values.  */

  enum character character;
  struct plan plan;
  int32_t current; /* The recipe that the rest is for.  */
  enum
  {
    UNPREPARED,
    ANALYSED,
    FACTORED
  } state;
  struct system system;
  struct direct direct;
  double *direct_vector; /* On the device.  */
};

/* One solve.  The vectors are on the device.  */
struct problem
{
  const double *b;
  double *x;
  bool x_is_zero;
  double b_norm, goal, residual; /* Absolute.  */
  bool is_at_rounding;           /* No method would lower the residual further.  */
};

void drop_method (struct gcnsolve *solver);
/* Try methods until one converges, and fill in the result.  */
void solve_by_plan (struct gcnsolve *solver, const double *b, double *x);
/* Set up the first recipe that suits the matrix, or fail.  */
void prepare_preconditioner (struct gcnsolve *solver);

/* The parts of a solve, on vectors in the caller's numbering.  */
void multiply_given (struct gcnsolve *solver, const double *x, double *y);
void precondition (struct gcnsolve *solver, const double *r, double *z);

/* Set the problem's norms, or fail if it holds a number that is not finite.  */
void measure_problem (struct gcnsolve *solver, struct problem *problem);
/* Improve X with the current method, which is ready, until it converges or stalls.  */
void refine_solution (struct gcnsolve *solver, struct problem *problem, int32_t patience);

static inline int32_t
unknown_count (const struct gcnsolve *solver)
{
  return solver->input.matrix.host.rows * solver->input.matrix.host.block;
}
