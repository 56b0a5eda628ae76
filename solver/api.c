/* api.c - The entry points: check the arguments, and catch failures.  */
#include "solver/device.h"
#include "solver/solver.h"

#include <fenv.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

const char *const gcnsolve_api_names[] = { "auto", "acc", "omp", "host", NULL };
const char *const gcnsolve_method_names[] = { "auto", "cg", "bicgstab", "gmres", "fgmres", "jacobi", "direct", NULL };
const char *const gcnsolve_preconditioner_names[]
    = { "auto", "block-jacobi", "gauss-seidel", "dilu", "ilu0", "multigrid", NULL };
const char *const gcnsolve_precision_names[] = { "auto", "single", "double", NULL };

enum
{
  DEFAULT_MAX_ITERATIONS = 10000,
  MAX_RESTART = MAX_TERMS - 2
};

/* The arguments of any entry point.  */
struct call
{
  const struct gcnsolve_matrix *matrix;
  const struct gcnsolve_options *options;
  const double *values, *b;
  double *x;
  double rtol, atol;
  int32_t device;
  void (*operation) (struct gcnsolve *solver, const double *b, double *x);
};

static enum gcnsolve_status
refuse (enum gcnsolve_status status, const char *message, struct gcnsolve_result *result)
{
  if (result)
    {
      *result = (struct gcnsolve_result){ .status = status, .residual = NAN };
      strncat (result->message, message, sizeof result->message - 1);
    }
  return status;
}

static enum gcnsolve_status
guarded (struct gcnsolve *solver, void (*action) (struct gcnsolve *, const struct call *), const struct call *call,
         struct gcnsolve_result *result)
{
  if (!solver)
    return refuse (GCNSOLVE_BAD_INPUT, "there is no handle; did creating it succeed?", result);
  struct context *context = &solver->context;
  const struct gcnsolve_result last = context->result;
  context->result = (struct gcnsolve_result){ .api = last.api, .block_size = last.block_size, .residual = NAN };
  memcpy (context->result.device, last.device, sizeof last.device);
  /* Breakdowns are expected, so the caller's floating-point traps and flags must not see them.  */
  fenv_t environment;
  feholdexcept (&environment);
  jmp_buf on_failure;
  context->on_failure = &on_failure;
  if (setjmp (on_failure) == 0)
    {
      if (is_offloading (context))
        enter_device (context);
      action (solver, call);
      wait_for_kernels (context);
    }
  else
    drop_method (solver);
  release_memory (context, SCRATCH);
  if (is_offloading (context))
    leave_device (context);
  fesetenv (&environment);
  if (result)
    *result = context->result;
  return context->result.status;
}

static void
set_tolerance (struct gcnsolve *solver, const struct call *call)
{
  if (!(call->rtol >= 0 && call->rtol < 1 && call->atol >= 0 && isfinite (call->atol)))
    FAIL (&solver->context, GCNSOLVE_BAD_INPUT,
          "rtol is %g and atol %g; they cannot be negative, and rtol must be below 1", call->rtol, call->atol);
  solver->options.rtol = call->rtol == 0 && call->atol == 0 ? 1e-8 : call->rtol;
  solver->options.atol = call->atol;
}

static void
set_options (struct gcnsolve *solver, const struct gcnsolve_options *given)
{
  struct gcnsolve_options *options = &(struct gcnsolve_options){ 0 };
  if (given)
    *options = *given;
  const struct
  {
    const char *name;
    int32_t value, max;
  } ranges[] = {
    { "api", (int32_t)options->api, GCNSOLVE_API_HOST },
    { "method", (int32_t)options->method, GCNSOLVE_DIRECT },
    { "preconditioner", (int32_t)options->preconditioner, GCNSOLVE_MULTIGRID },
    { "precision", (int32_t)options->precision, GCNSOLVE_DOUBLE },
    { "max_iterations", options->max_iterations, INT32_MAX },
    { "restart", options->restart, MAX_RESTART },
  };
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
    if (ranges[i].value < 0 || ranges[i].value > ranges[i].max)
      FAIL (&solver->context, GCNSOLVE_BAD_INPUT, "the option %s is %d, but must be from 0 to %d", ranges[i].name,
            ranges[i].value, ranges[i].max);
  set_tolerance (solver, &(struct call){ .rtol = options->rtol, .atol = options->atol });
  options->rtol = solver->options.rtol;
  options->max_iterations = options->max_iterations ? options->max_iterations : DEFAULT_MAX_ITERATIONS;
  options->restart = options->restart ? options->restart : MAX_RESTART;
  solver->options = *options;
}

static void
change_options (struct gcnsolve *solver, const struct call *call)
{
  const struct gcnsolve_options old = solver->options;
  struct gcnsolve_options *options = &solver->options;
  set_options (solver, call->options);
  options->api = old.api;
  options->vectors_on_device = old.vectors_on_device;
  if (options->method != old.method || options->preconditioner != old.preconditioner
      || options->precision != old.precision)
    drop_method (solver);
}

static void
update (struct gcnsolve *solver, const struct call *call)
{
  const double start = omp_get_wtime ();
  input_set_values (&solver->context, &solver->input, call->values);
  if (solver->state == FACTORED)
    solver->state = ANALYSED;
  wait_for_kernels (&solver->context);
  solver->context.result.setup_seconds += omp_get_wtime () - start;
}

/* Host threads cannot read a device's memory, so they may stand in only where there is no device to have any.  */
static enum gcnsolve_api
choose_api (const struct gcnsolve_options *options, const struct gcnsolve_matrix *m)
{
  const bool has_device_data = options->vectors_on_device || (m && (m->pattern_on_device || m->values_on_device));
  return options->api == GCNSOLVE_API_AUTO && has_device_data && gcnsolve_device_count (GCNSOLVE_API_ACC) > 0
             ? GCNSOLVE_API_ACC
             : options->api;
}

static void
create (struct gcnsolve *solver, const struct call *call)
{
  struct context *context = &solver->context;
  set_options (solver, call->options);
  open_device (context, choose_api (&solver->options, call->matrix), call->device);
  const double start = omp_get_wtime ();
  input_open (context, call->matrix, &solver->input);
  context->result.analysis_seconds = omp_get_wtime () - start;
  update (solver, &(struct call){ .values = call->matrix->values });
  context->result.block_size = solver->input.matrix.host.block;
  if (is_offloading (context) && !solver->options.vectors_on_device)
    {
      solver->b = device_allocate (context, FOR_HANDLE, 2 * sizeof (double) * (size_t)unknown_count (solver));
      solver->x = solver->b + unknown_count (solver);
    }
}

static void
apply (struct gcnsolve *solver, const struct call *call)
{
  struct context *context = &solver->context;
  const size_t size = sizeof (double) * (size_t)unknown_count (solver);
  if (!call->b || !call->x)
    FAIL (context, GCNSOLVE_BAD_INPUT, "b or x is a null pointer");
  if ((uintptr_t)call->b < (uintptr_t)call->x + size && (uintptr_t)call->x < (uintptr_t)call->b + size)
    FAIL (context, GCNSOLVE_BAD_INPUT, "b and x overlap; the residual needs b to the end");
  if (!solver->b)
    return call->operation (solver, call->b, call->x);
  const double start = omp_get_wtime ();
  upload (context, solver->b, call->b, size);
  if (call->operation == solve_by_plan && solver->options.use_guess)
    upload (context, solver->x, call->x, size);
  call->operation (solver, solver->b, solver->x);
  download (context, call->x, solver->x, size);
  struct gcnsolve_result *result = &context->result;
  result->solve_seconds = omp_get_wtime () - start - result->analysis_seconds - result->setup_seconds;
}

enum gcnsolve_status
gcnsolve_create_on (int32_t device, struct gcnsolve **handle, const struct gcnsolve_matrix *matrix,
                    const struct gcnsolve_options *options, struct gcnsolve_result *result)
{
  if (!handle)
    return refuse (GCNSOLVE_BAD_INPUT, "there is no place to store the handle", result);
  if (!(*handle = calloc (1, sizeof **handle)))
    return refuse (GCNSOLVE_OUT_OF_MEMORY, "out of memory", result);
  const enum gcnsolve_status status
      = guarded (*handle, create, &(struct call){ .matrix = matrix, .options = options, .device = device }, result);
  if (status != GCNSOLVE_OK)
    {
      gcnsolve_destroy (*handle);
      *handle = NULL;
    }
  return status;
}

enum gcnsolve_status
gcnsolve_create (struct gcnsolve **handle, const struct gcnsolve_matrix *matrix, const struct gcnsolve_options *options,
                 struct gcnsolve_result *result)
{
  return gcnsolve_create_on (-1, handle, matrix, options, result);
}

enum gcnsolve_status
gcnsolve_set_options (struct gcnsolve *handle, const struct gcnsolve_options *options, struct gcnsolve_result *result)
{
  return guarded (handle, change_options, &(struct call){ .options = options }, result);
}

enum gcnsolve_status
gcnsolve_update (struct gcnsolve *handle, const double *values, struct gcnsolve_result *result)
{
  return guarded (handle, update, &(struct call){ .values = values }, result);
}

enum gcnsolve_status
gcnsolve_set_tolerance (struct gcnsolve *handle, double rtol, double atol, struct gcnsolve_result *result)
{
  return guarded (handle, set_tolerance, &(struct call){ .rtol = rtol, .atol = atol }, result);
}

enum gcnsolve_status
gcnsolve_apply (struct gcnsolve *handle, const double *b, double *x, struct gcnsolve_result *result)
{
  return guarded (handle, apply, &(struct call){ .b = b, .x = x, .operation = solve_by_plan }, result);
}

enum gcnsolve_status
gcnsolve_multiply (struct gcnsolve *handle, const double *x, double *y, struct gcnsolve_result *result)
{
  return guarded (handle, apply, &(struct call){ .b = x, .x = y, .operation = multiply_given }, result);
}

static void
prepare (struct gcnsolve *solver, const struct call *call)
{
  (void)call;
  prepare_preconditioner (solver);
}

enum gcnsolve_status
gcnsolve_prepare (struct gcnsolve *handle, struct gcnsolve_result *result)
{
  return guarded (handle, prepare, NULL, result);
}

enum gcnsolve_status
gcnsolve_precondition (struct gcnsolve *handle, const double *r, double *z, struct gcnsolve_result *result)
{
  return guarded (handle, apply, &(struct call){ .b = r, .x = z, .operation = precondition }, result);
}

static void
destroy (struct gcnsolve *solver, const struct call *call)
{
  (void)call;
  drop_method (solver);
  release_memory (&solver->context, FOR_HANDLE);
}

void
gcnsolve_destroy (struct gcnsolve *handle)
{
  guarded (handle, destroy, NULL, NULL);
  free (handle);
}

enum gcnsolve_status
gcnsolve_solve (const struct gcnsolve_matrix *matrix, const double *b, double *x,
                const struct gcnsolve_options *options, struct gcnsolve_result *result)
{
  struct gcnsolve *handle;
  struct gcnsolve_result outcome;
  if (gcnsolve_create (&handle, matrix, options, &outcome) == GCNSOLVE_OK)
    {
      const struct gcnsolve_result creation = outcome;
      handle->is_single_use = true;
      gcnsolve_apply (handle, b, x, &outcome);
      outcome.analysis_seconds += creation.analysis_seconds;
      outcome.setup_seconds += creation.setup_seconds;
      gcnsolve_destroy (handle);
    }
  if (result)
    *result = outcome;
  return outcome.status;
}
