/* system.h - The equations that an iterative method sees: a packed matrix with its preconditioner.

   Division by the pivots is all there is to block Jacobi.  Gauss-Seidel and DILU are folded into the operator in
   Eisenstat's form, (I - L)^-1 (I - N - L - U) (I - U)^-1, which costs no more than the matrix alone.  ILU(0) and
   multigrid are applied on the right.  */
#pragma once
#include "solver/multigrid.h"
#include "solver/survey.h"

struct recipe
{
  enum gcnsolve_method method;
  enum gcnsolve_preconditioner preconditioner;
  enum gcnsolve_precision precision;
};

/* Starts as all zeros.  */
struct system
{
  struct level level;
  enum gcnsolve_preconditioner preconditioner;
  struct multigrid multigrid;
  void *vectors[2 * MAX_TERMS + 4]; /* For the method, made on first use.  */
  void *halfway;                    /* Between the two sweeps of Eisenstat's form.  */
};

/* Return false, unless INSISTS, if rows of very different lengths would make the packed matrix mostly padding.  */
bool system_analyse (struct context *context, struct system *system, const struct matrix *m, struct recipe recipe,
                     enum character character, bool insists);
/* Return a block row whose pivot is singular, where that rules the preconditioner out; or NO_ROW.  */
int32_t system_factor (struct system *system, const struct matrix *m);

void *system_vector (struct system *system, int32_t number);
/* After a breakdown, wipe out the NaNs that it left in the padding.  */
void system_clear (struct system *system);

/* Turn a residual of the caller's equations into a right-hand side of norm 1, and return what it was divided by.  */
double system_enter (const struct system *system, void *rhs);
/* Turn a solution into one of the caller's equations.  */
void system_leave (const struct system *system, void *x);

void system_apply (const struct system *system, const void *in, void *out);
/* The same, keeping |OUT|^2 and OUT . PROBE as the scalars from FIRST on.  */
void system_apply_and_probe (const struct system *system, const void *in, void *out, const void *probe, int32_t first);
bool has_right_preconditioner (const struct system *system);
/* Return the preconditioned IN: either OUT, or IN itself.  */
const void *system_precondition (const struct system *system, const void *in, void *out);
/* Apply the whole preconditioner, folded or not, to a residual of the caller's equations.  RHS is overwritten.  */
void system_invert (const struct system *system, void *rhs, void *x);
