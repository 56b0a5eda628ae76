/* Time libgcnsolve as a time loop uses it: with the matrix and the vectors on the GPU, and new values for each solve.

   Usage: resident PROBLEM (product | METHOD[+PRECONDITIONER])...  */
#include "bench/solver/phases.h"
#include "include/gcnsolve.h"

#include <omp.h>
#include <openacc.h>

struct resident
{
  struct gcnsolve_matrix matrix;
  double *b, *x;
  double free_at_start;
};

static double
free_memory (void)
{
  const acc_device_t type = acc_get_device_type ();
  return (double)acc_get_property (acc_get_device_num (type), type, acc_property_free_memory);
}

static void *
on_device (void *data, size_t size)
{
  void *copy = acc_malloc (size);
  if (!copy)
    errx (2, "the problem is too large for the device");
  acc_memcpy_to_device (copy, data, size);
  return copy;
}

static void
require (enum gcnsolve_status status, const struct gcnsolve_result *result)
{
  if (status != GCNSOLVE_OK)
    errx (1, "%s", result->message);
}

static struct gcnsolve *
create (const struct resident *on_gpu, struct gcnsolve_options options, struct gcnsolve_result *result)
{
  struct gcnsolve *handle;
  options.api = GCNSOLVE_API_ACC;
  options.vectors_on_device = true;
  require (gcnsolve_create (&handle, &on_gpu->matrix, &options, result), result);
  return handle;
}

static void
time_product (const struct problem *p, const struct resident *on_gpu)
{
  struct gcnsolve_result result;
  struct gcnsolve *handle = create (on_gpu, (struct gcnsolve_options){ 0 }, &result);
  double seconds = INFINITY;
  for (int round = 0; round < 10; round++)
    {
      const double start = omp_get_wtime ();
      require (gcnsolve_multiply (handle, on_gpu->b, on_gpu->x, &result), &result);
      seconds = fmin (seconds, omp_get_wtime () - start);
    }
  printf ("device %s\n", result.device);
  print_product ("gcnsolve", p, seconds);
  gcnsolve_destroy (handle);
}

static void
time_solve (const struct problem *p, const struct resident *on_gpu, const char *name)
{
  char method[32] = "", preconditioner[32] = "auto";
  sscanf (name, "%31[^+]+%31s", method, preconditioner);
  const struct gcnsolve_options options
      = { .method = find_name (method, gcnsolve_method_names),
          .preconditioner = find_name (preconditioner, gcnsolve_preconditioner_names) };
  struct gcnsolve_result result;
  struct gcnsolve *handle = create (on_gpu, options, &result);
  struct phases best = { .analysis = result.analysis_seconds };
  require (gcnsolve_prepare (handle, &result), &result);
  best.analysis += result.analysis_seconds;
  double seconds;
  do
    {
      const double start = omp_get_wtime ();
      require (gcnsolve_update (handle, on_gpu->matrix.values, &result), &result);
      require (gcnsolve_apply (handle, on_gpu->b, on_gpu->x, &result), &result);
      seconds = omp_get_wtime () - start;
    }
  while (note_round (&best, seconds - result.solve_seconds, result.solve_seconds, result.iterations));
  acc_memcpy_from_device (p->x, on_gpu->x, sizeof (double) * (size_t)p->unknowns);
  print_phases (name, &best, p, on_gpu->free_at_start - free_memory ());
  gcnsolve_destroy (handle);
}

int
main (int argc, char **argv)
{
  if (argc < 3)
    errx (2, "usage: resident PROBLEM (product | METHOD[+PRECONDITIONER])...");
  if (gcnsolve_device_count (GCNSOLVE_API_ACC) == 0)
    errx (2, "there is no GPU that the solver can use");
  struct problem p = make_problem (argv[1]);
  acc_init (acc_get_device_type ());
  struct resident on_gpu = { .free_at_start = free_memory () };
  const size_t vector_size = sizeof (double) * (size_t)p.unknowns;
  on_gpu.matrix
      = (struct gcnsolve_matrix){ GCNSOLVE_BSR_ROW_MAJOR,  p.a.rows,
                                  p.a.block_size,          .offsets64 = p.a.offsets,
                                  .columns = p.a.indices,  .values = on_device (p.a.values, values_bytes (&p.a)),
                                  .values_on_device = true };
  on_gpu.b = on_device (p.b, vector_size);
  on_gpu.x = on_device (p.x, vector_size);
  for (int i = 2; i < argc; i++)
    if (strcmp (argv[i], "product") == 0)
      time_product (&p, &on_gpu);
    else
      time_solve (&p, &on_gpu, argv[i]);
  free_problem (&p);
  return 0;
}
