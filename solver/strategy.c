/* strategy.c - Choose methods for a matrix, set them up, and move on when one stalls.  */
#include "solver/solver.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

/* Beyond these, the direct solver runs only if it is asked for.  The second is some ten seconds.  */
static const double most_direct_values = 2e7, most_direct_operations = 2e10;

#define RECIPE(method, preconditioner, precision) { GCNSOLVE_##method, GCNSOLVE_##preconditioner, GCNSOLVE_##precision }
#define DIRECT_RECIPE RECIPE (DIRECT, PRECONDITIONER_AUTO, DOUBLE)

/* After the direct solver comes a last resort for systems that are too large for it.  */
/* clang-format off */
static const struct plan plans[] = {
  [GENERAL] = { 5, { RECIPE (BICGSTAB, DILU, SINGLE), RECIPE (BICGSTAB, MULTIGRID, SINGLE),
                     RECIPE (GMRES, ILU0, DOUBLE), DIRECT_RECIPE, RECIPE (BICGSTAB, ILU0, DOUBLE) } },
  [NEARLY_DEFINITE] = { 5, { RECIPE (BICGSTAB, MULTIGRID, SINGLE), RECIPE (BICGSTAB, MULTIGRID, DOUBLE),
                             RECIPE (GMRES, ILU0, DOUBLE), DIRECT_RECIPE, RECIPE (BICGSTAB, ILU0, DOUBLE) } },
  [DEFINITE] = { 5, { RECIPE (CG, MULTIGRID, SINGLE), RECIPE (CG, MULTIGRID, DOUBLE),
                      RECIPE (GMRES, ILU0, DOUBLE), DIRECT_RECIPE, RECIPE (CG, MULTIGRID, DOUBLE) } },
};
/* clang-format on */
static const struct plan plan_without_diagonal = { 2, { DIRECT_RECIPE, RECIPE (GMRES, ILU0, DOUBLE) } };

/* Complete what the caller chose, and keep to it.  */
static struct plan
plan_as_asked (const struct gcnsolve_options *options, enum character character)
{
  struct recipe recipe = { options->method, options->preconditioner, options->precision };
  if (recipe.method == GCNSOLVE_DIRECT)
    return (struct plan){ 1, { DIRECT_RECIPE } };
  if (!recipe.method)
    recipe.method = character == DEFINITE ? GCNSOLVE_CG : GCNSOLVE_BICGSTAB;
  if (!recipe.preconditioner)
    recipe.preconditioner = recipe.method == GCNSOLVE_JACOBI                       ? GCNSOLVE_BLOCK_JACOBI
                            : recipe.method == GCNSOLVE_CG || character != GENERAL ? GCNSOLVE_MULTIGRID
                                                                                   : GCNSOLVE_DILU;
  if (!recipe.precision && recipe.method == GCNSOLVE_JACOBI)
    recipe.precision = GCNSOLVE_DOUBLE;
  if (recipe.precision)
    return (struct plan){ 1, { recipe } };
  return (struct plan){ 2,
                        { { recipe.method, recipe.preconditioner, GCNSOLVE_SINGLE },
                          { recipe.method, recipe.preconditioner, GCNSOLVE_DOUBLE } } };
}

static struct plan
make_plan (struct gcnsolve *solver)
{
  const struct gcnsolve_options *options = &solver->options;
  const bool lacks_diagonal = solver->input.lacks_diagonal;
  solver->character = lacks_diagonal ? GENERAL : guess_character (&solver->context, &solver->input.matrix);
  if (options->method || options->preconditioner)
    return plan_as_asked (options, solver->character);
  struct plan plan = lacks_diagonal ? plan_without_diagonal : plans[solver->character];
  for (int32_t i = 0; i < plan.count && options->precision; i++)
    if (plan.recipes[i].method != GCNSOLVE_DIRECT)
      plan.recipes[i].precision = options->precision;
  return plan;
}

void
drop_method (struct gcnsolve *solver)
{
  direct_free (&solver->direct);
  direct_free (&solver->system.multigrid.coarsest);
  release_memory (&solver->context, FOR_METHOD);
  memset (&solver->system, 0, sizeof solver->system);
  solver->state = UNPREPARED;
  solver->has_factors = false;
}

/* These two return false, having explained why, if the method does not suit the matrix.  */
static bool
analyse (struct gcnsolve *solver, struct recipe recipe, bool insists)
{
  struct context *context = &solver->context;
  const struct matrix *m = &solver->input.matrix;
  if (recipe.method != GCNSOLVE_DIRECT)
    return system_analyse (context, &solver->system, m, recipe, solver->character, insists);
  if (!insists && (double)values_size (&m->host) / sizeof (double) > most_direct_values)
    return false;
  solver->direct_vector = device_allocate (context, FOR_METHOD, 2 * sizeof (double) * (size_t)unknown_count (solver));
  return direct_analyse (context, &solver->direct, &m->host) <= most_direct_operations || insists;
}

static bool
factor (struct gcnsolve *solver, struct recipe recipe)
{
  struct context *context = &solver->context;
  const struct matrix *m = &solver->input.matrix;
  if (recipe.method == GCNSOLVE_DIRECT)
    {
      input_diagnose (context, &solver->input);
      const struct bsr host = with_values (context, m);
      const int32_t row = direct_factor (context, &solver->direct, &host, 0);
      if (row != NO_ROW)
        FAIL (context, GCNSOLVE_SINGULAR, "the matrix is singular: row %d depends on the others",
              row + solver->input.base);
      return true;
    }
  const int32_t row = system_factor (&solver->system, m);
  if (row != NO_ROW)
    set_status (
        context, GCNSOLVE_NOT_CONVERGED,
        "not converged: %s needs the diagonal block at row %d, which is singular; leave the method to the solver",
        gcnsolve_preconditioner_names[recipe.preconditioner], row * m->host.block + solver->input.base);
  return row == NO_ROW;
}

/* Add the time since *START to *SECONDS, start again, and drop the step's scratch memory.  */
static void
finish_step (struct context *context, double *start, double *seconds)
{
  wait_for_kernels (context);
  release_memory (context, SCRATCH);
  const double now = omp_get_wtime ();
  *seconds += now - *start;
  *start = now;
}

/* Take the current recipe as far as its factorisation goes.  Return false if the analysis ruled it out.  */
static bool
set_up (struct gcnsolve *solver, double *clock)
{
  struct context *context = &solver->context;
  struct gcnsolve_result *result = &context->result;
  const struct recipe recipe = solver->plan.recipes[solver->current];
  const bool is_last = solver->current == solver->plan.count - 1;
  clear_status (context);
  if (solver->state == UNPREPARED && analyse (solver, recipe, is_last))
    solver->state = ANALYSED;
  finish_step (context, clock, &result->analysis_seconds);
  if (solver->state == UNPREPARED)
    return false;

  result->attempts++;
  result->method = recipe.method;
  result->preconditioner = recipe.preconditioner;
  result->precision = recipe.precision;
  if (solver->state == ANALYSED && factor (solver, recipe))
    solver->state = FACTORED;
  solver->has_factors = solver->state == FACTORED;
  if (solver->is_single_use)
    release_memory (context, FOR_SETUP);
  finish_step (context, clock, &result->setup_seconds);
  return true;
}

static void
plan_if_needed (struct gcnsolve *solver)
{
  if (solver->state != UNPREPARED)
    return;
  solver->plan = make_plan (solver);
  solver->current = 0;
}

void
prepare_preconditioner (struct gcnsolve *solver)
{
  struct context *context = &solver->context;
  double clock = omp_get_wtime ();
  plan_if_needed (solver);
  for (; !set_up (solver, &clock) || solver->state != FACTORED; solver->current++)
    {
      if (solver->current + 1 == solver->plan.count)
        longjmp (*context->on_failure, 1);
      drop_method (solver);
    }
}

/* Return whether the current recipe was run.  */
static bool
attempt (struct gcnsolve *solver, struct problem *problem, double *clock)
{
  if (!set_up (solver, clock))
    return false;
  const bool is_last = solver->current == solver->plan.count - 1;
  const bool is_single = solver->plan.recipes[solver->current].precision == GCNSOLVE_SINGLE;
  if (solver->state == FACTORED)
    refine_solution (solver, problem, is_last ? INT32_MAX : is_single ? 40 : 100);
  finish_step (&solver->context, clock, &solver->context.result.solve_seconds);
  return true;
}

/* The same, but a lack of memory only rules the recipe out, if there is another.  */
static bool
attempt_within_memory (struct gcnsolve *solver, struct problem *problem, double *clock)
{
  struct context *context = &solver->context;
  jmp_buf on_failure, *const outer = context->on_failure;
  context->on_failure = &on_failure;
  if (setjmp (on_failure) == 0)
    {
      const bool was_run = attempt (solver, problem, clock);
      context->on_failure = outer;
      return was_run;
    }
  context->on_failure = outer;
  if (context->result.status == GCNSOLVE_OUT_OF_MEMORY && solver->current + 1 < solver->plan.count)
    return false;
  longjmp (*outer, 1);
}

static void
explain_failure (struct gcnsolve *solver, const struct problem *problem)
{
  struct context *context = &solver->context;
  const struct gcnsolve_result *result = &context->result;
  if (result->status == GCNSOLVE_NOT_CONVERGED)
    return;
  const char *cause = "the method makes no more progress";
  if (result->iterations >= solver->options.max_iterations)
    cause = "that is the limit on iterations";
  else if (problem->is_at_rounding)
    cause = "that is the level of rounding errors in double precision, which makes the tolerance too tight";
  else if (result->method == GCNSOLVE_DIRECT)
    cause = "even a direct solve gets no closer in double precision, so the matrix is nearly singular or the tolerance "
            "too tight";
  else if (solver->options.method || solver->options.preconditioner)
    cause = "the chosen method makes no more progress; by default the solver tries others";
  set_status (context, GCNSOLVE_NOT_CONVERGED, "not converged: the relative residual is %.2e after %d iterations; %s",
              result->residual, result->iterations, cause);
}

void
solve_by_plan (struct gcnsolve *solver, const double *b, double *x)
{
  struct context *context = &solver->context;
  struct gcnsolve_result *result = &context->result;
  double clock = omp_get_wtime ();
  struct problem problem = { .b = b, .x = x, .x_is_zero = !solver->options.use_guess };
  if (problem.x_is_zero)
    clear_memory (context, x, sizeof (double) * (size_t)unknown_count (solver));
  measure_problem (solver, &problem);
  plan_if_needed (solver);
  finish_step (context, &clock, &result->solve_seconds);

  /* A method that has worked is tried first the next time.  */
  for (bool is_diagnosed = false; !(problem.residual <= problem.goal);)
    {
      const bool was_run = attempt_within_memory (solver, &problem, &clock);
      result->residual = problem.residual / problem.b_norm;
      if (problem.residual <= problem.goal)
        break;
      if (problem.is_at_rounding)
        return explain_failure (solver, &problem);
      if (!is_diagnosed)
        input_diagnose (context, &solver->input);
      is_diagnosed = true;
      if (result->iterations >= solver->options.max_iterations && solver->state == FACTORED)
        return explain_failure (solver, &problem);
      const bool is_hopeless = was_run && result->method == GCNSOLVE_DIRECT;
      if (solver->plan.count > 1)
        drop_method (solver);
      if (is_hopeless || solver->current + 1 == solver->plan.count)
        return explain_failure (solver, &problem);
      solver->current++;
    }
  result->residual = problem.b_norm > 0 ? problem.residual / problem.b_norm : 0;
  clear_status (context);
}
