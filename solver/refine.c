/* refine.c - Iterative refinement.  Only the residuals computed here, in double precision from the caller's own
   values, decide whether a solve has converged.  */
#include "solver/solver.h"

#include <float.h>
#include <math.h>

/* Where a method takes its right-hand side and leaves its solution.  */
struct port
{
  const struct real_kernels *kernels;
  const int32_t *position_of;
  void *residual, *step;
  double factor; /* That the residual there was multiplied by.  */
};

/* Return the 2-norm, or else the 1-norm, of B - A X.  EXPECTED is its rough size, to keep squares in range.  */
static double
compute_residual (struct gcnsolve *solver, const double *b, const double *x, double expected, struct port *port,
                  bool wants_2_norm)
{
  const struct matrix *m = &solver->input.matrix;
  const int32_t items = item_count (&m->host);
  port->factor = 1 / fmax (expected, DBL_MIN);
  const struct residual_args args
      = { m->device, b, x, port->factor, port->position_of, port->residual, prepare_sums (&solver->context, items, 2) };
  port->kernels->residual (&args, ALL_AT_ONCE (items, m->host.block, x ? 2 * item_cost (&m->host) : 4 * m->host.block));
  double sums[2];
  total_sums (&solver->context, args.sums, 2, sums);
  /* Squares that left the range must not pass for a small residual; the 1-norm is an upper bound.  */
  return (wants_2_norm && sums[0] > 1e-280 && isfinite (sums[0]) ? sqrt (sums[0]) : sums[1]) / port->factor;
}

static void
refuse_vector (struct gcnsolve *solver, const double *vector, const char *name)
{
  const double *host = host_view (&solver->context, SCRATCH, vector, sizeof (double) * (size_t)unknown_count (solver));
  for (int32_t i = 0; i < unknown_count (solver); i++)
    if (!isfinite (host[i]))
      FAIL (&solver->context, GCNSOLVE_BAD_INPUT, "the %s holds %s in row %d", name,
            isnan (host[i]) ? "NaN" : "infinity", i + solver->input.base);
}

void
measure_problem (struct gcnsolve *solver, struct problem *problem)
{
  struct port nowhere = { .kernels = solver->context.module->in_double };
  const double size = compute_residual (solver, problem->b, NULL, 1, &nowhere, false);
  problem->residual = problem->b_norm = compute_residual (solver, problem->b, NULL, size, &nowhere, true);
  problem->goal = fmax (solver->options.rtol * problem->b_norm, solver->options.atol);
  if (size == 0 && !problem->x_is_zero)
    clear_memory (&solver->context, problem->x, sizeof (double) * (size_t)unknown_count (solver));
  /* Even where zero will do as the solution, the matrix must have been looked at.  */
  if (!problem->x_is_zero || problem->residual <= problem->goal)
    problem->residual = compute_residual (solver, problem->b, problem->x, size > 0 ? size : 1, &nowhere, true);
  if (isfinite (problem->residual) && isfinite (size))
    return;
  refuse_vector (solver, problem->b, "right-hand side");
  refuse_vector (solver, problem->x, "initial guess");
  input_diagnose (&solver->context, &solver->input);
  FAIL (&solver->context, GCNSOLVE_BAD_INPUT, "the residual overflows double precision; scale the equations down");
}

static void
update_residual (struct gcnsolve *solver, struct problem *problem, struct port *port, double expected)
{
  problem->residual
      = compute_residual (solver, problem->b, problem->x_is_zero ? NULL : problem->x, expected, port, true);
}

static void
take_step (struct gcnsolve *solver, struct problem *problem, const struct port *port, double weight)
{
  const struct bsr *m = &solver->input.matrix.host;
  const struct correct_args args = { m->rows, port->position_of, weight, port->step, problem->x };
  port->kernels->correct (&args, ALL_AT_ONCE (item_count (m), m->block, 4 * m->block));
  problem->x_is_zero = false;
}

/* Return whether the solution is finite.  */
static bool
solve_directly (struct gcnsolve *solver)
{
  struct context *context = &solver->context;
  const size_t size = sizeof (double) * (size_t)unknown_count (solver);
  double *vector = host_allocate (context, SCRATCH, size), total = 0;
  download (context, vector, solver->direct_vector, size);
  direct_solve (&solver->direct, vector, 1);
  for (int32_t i = 0; i < unknown_count (solver); i++)
    total += fabs (vector[i]);
  upload (context, solver->direct_vector + unknown_count (solver), vector, size);
  release_memory (context, SCRATCH);
  return isfinite (total);
}

/* These two solve for a step, and return the weight that it needs, or 0 if it is of no use.  */
static double
step_directly (struct gcnsolve *solver, struct run *run)
{
  ++*run->iterations;
  run->norm = run->target;
  return solve_directly (solver);
}

static double
step_iteratively (struct gcnsolve *solver, struct run *run)
{
  struct system *system = &solver->system;
  void *x = system_vector (system, SOLUTION);
  const double weight = system_enter (system, system_vector (system, RHS));
  run->norm = NAN;
  if (isfinite (weight) && weight > 0)
    run_method (system, solver->plan.recipes[solver->current].method, run);
  if (run->norm < 1)
    {
      system_leave (system, x);
      run->solution_norm = vector_norm (&system->level, x);
      if (isfinite (run->solution_norm))
        return weight;
    }
  system_clear (system);
  return 0;
}

static struct port
open_port (struct gcnsolve *solver, bool is_direct)
{
  struct system *system = &solver->system;
  if (is_direct)
    return (struct port){ solver->context.module->in_double, NULL, solver->direct_vector,
                          solver->direct_vector + unknown_count (solver), 1 };
  return (struct port){ system->level.kernels, system->level.matrix.position_of, system_vector (system, RHS),
                        system_vector (system, SOLUTION), 1 };
}

void
multiply_given (struct gcnsolve *solver, const double *x, double *y)
{
  struct context *context = &solver->context;
  const struct matrix *m = &solver->input.matrix;
  const int32_t items = item_count (&m->host);
  const struct residual_args args = { m->device, NULL, x, -1, NULL, y, prepare_sums (context, items, 2) };
  context->module->in_double->residual (&args, ALL_AT_ONCE (items, m->host.block, 2 * item_cost (&m->host)));
}

void
precondition (struct gcnsolve *solver, const double *r, double *z)
{
  if (!solver->has_factors)
    FAIL (&solver->context, GCNSOLVE_BAD_INPUT, "there is no preconditioner; call gcnsolve_prepare first");
  const struct recipe *recipe = &solver->plan.recipes[solver->current];
  const bool is_direct = recipe->method == GCNSOLVE_DIRECT;
  struct port port = open_port (solver, is_direct), nowhere = { .kernels = solver->context.module->in_double };
  /* Single precision has too little range for R as it comes.  */
  const double size = recipe->precision == GCNSOLVE_SINGLE ? compute_residual (solver, r, NULL, 1, &nowhere, false) : 1;
  const bool is_finite = isfinite (compute_residual (solver, r, NULL, size, &port, false));
  if (is_direct)
    solve_directly (solver);
  else
    system_invert (&solver->system, port.residual, port.step);
  clear_memory (&solver->context, z, sizeof (double) * (size_t)unknown_count (solver));
  take_step (solver, &(struct problem){ .x = z }, &port, 1 / port.factor);
  if (!is_finite && !is_direct)
    system_clear (&solver->system);
}

/* Split a NEEDED reduction into equal steps, none beyond the DEEPEST that the precision allows.  */
static double
choose_target (double needed, double deepest)
{
  needed = fmax (needed, DBL_EPSILON);
  return pow (needed, 1 / ceil (log (needed) / log (deepest)));
}

/* Whether a step of size STEP, which solved its equations well, was lost in the rounding of X.  */
static bool
is_lost_in_rounding (struct gcnsolve *solver, const struct problem *problem, const struct run *run, double step)
{
  struct port nowhere = { .kernels = solver->context.module->in_double };
  return run->norm < 0.1 && step > 0 && problem->residual < 1e-10 * problem->b_norm
         && step < 1e-13 * compute_residual (solver, problem->x, NULL, step, &nowhere, true);
}

void
refine_solution (struct gcnsolve *solver, struct problem *problem, int32_t patience)
{
  const struct gcnsolve_options *options = &solver->options;
  const struct recipe *recipe = &solver->plan.recipes[solver->current];
  const bool is_direct = recipe->method == GCNSOLVE_DIRECT;
  const double deepest = recipe->precision == GCNSOLVE_SINGLE ? 2e-6 : 1e-12;
  int32_t *iterations = &solver->context.result.iterations;
  struct port port = open_port (solver, is_direct);
  /* A method sees residuals divided by the pivots, which may fall faster than the true ones.  */
  double margin = 0.5;
  int32_t misses = 0;
  bool goes_deep = false;
  update_residual (solver, problem, &port, problem->residual);
  while (problem->residual > problem->goal && *iterations < options->max_iterations)
    {
      const double before = problem->residual;
      struct run run = { .options = options,
                         .iterations = iterations,
                         .target = goes_deep ? deepest : choose_target (margin * problem->goal / before, deepest),
                         .patience = patience,
                         .noise = 500 * deepest,
                         .scale = before / problem->b_norm };
      const double weight = (is_direct ? step_directly (solver, &run) : step_iteratively (solver, &run)) / port.factor;
      if (weight == 0 || !isfinite (weight))
        return;
      const bool was_zero = problem->x_is_zero;
      take_step (solver, problem, &port, weight);
      update_residual (solver, problem, &port, before);
      const double gain = problem->residual / before;
      if (!(gain < 1))
        {
          take_step (solver, problem, &port, -weight);
          if ((problem->x_is_zero = was_zero))
            clear_memory (&solver->context, problem->x, sizeof (double) * (size_t)unknown_count (solver));
          update_residual (solver, problem, &port, before);
        }
      if (options->monitor)
        options->monitor (options->monitor_data, *iterations, problem->residual / problem->b_norm, true);

      const bool is_poor = !(gain < (run.norm > run.target ? 0.1 : 0.5));
      problem->is_at_rounding = is_poor && is_lost_in_rounding (solver, problem, &run, weight * run.solution_norm);
      if (problem->is_at_rounding || (is_poor && (goes_deep || run.norm > run.target)))
        return;
      goes_deep = is_poor;
      if (run.target * before <= problem->goal && misses++ > 0)
        margin *= fmin (fmax (run.norm / gain, 0.01), 1);
    }
}
