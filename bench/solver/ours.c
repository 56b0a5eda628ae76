/* Time libgcnsolve as petsc.c times PETSc.

   Usage: ours euler|poisson N ROUNDS API METHOD
   It prints the best time of a whole gcnsolve_solve, the iterations, a residual computed here, and the process's peak
   memory over the size of the matrix's arrays.  */
#include "include/gcnsolve.h"
#include "solver/io/problems.h"

#include <err.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static unsigned
find_name (const char *name, const char *const *names)
{
  for (unsigned i = 0; names[i]; i++)
    if (strcmp (name, names[i]) == 0)
      return i;
  errx (2, "unknown name %s", name);
}

/* This overwrites B.  */
static double
true_residual (const struct sparse *a, const double *x, double *b)
{
  double r_squared = 0, b_squared = 0;
  sparse_multiply (a, x, b);
  for (int64_t i = 0; i < (int64_t)a->rows * a->block_size; i++)
    {
      r_squared += pow (generic_element (i) - b[i], 2);
      b_squared += pow (generic_element (i), 2);
    }
  return sqrt (r_squared / b_squared);
}

int
main (int argc, char **argv)
{
  struct sparse a;
  if (argc != 6)
    errx (2, "usage: ours euler|poisson N ROUNDS API METHOD");
  const int32_t side = (int32_t)strtol (argv[2], NULL, 10);
  if (!(strcmp (argv[1], "euler") == 0 ? generate_euler (side, 50, &a) : generate_poisson (side, &a)))
    errx (2, "the problem is too large");
  const int64_t n = (int64_t)a.rows * a.block_size;
  double *b = calloc (2 * (size_t)n, sizeof *b), *x = b + n, seconds = INFINITY;
  if (!b)
    err (2, NULL);
  for (int64_t i = 0; i < n; i++)
    b[i] = generic_element (i);

  const struct gcnsolve_matrix matrix = { GCNSOLVE_BSR_ROW_MAJOR, a.rows,
                                          a.block_size,           .offsets64 = a.offsets,
                                          .columns = a.indices,   .values = a.values };
  const struct gcnsolve_options options
      = { .api = find_name (argv[4], gcnsolve_api_names), .method = find_name (argv[5], gcnsolve_method_names) };
  struct gcnsolve_result result = { 0 };
  struct rusage usage = { 0 };
  for (long round = 0; round < strtol (argv[3], NULL, 10); round++)
    {
      const double start = omp_get_wtime ();
      if (gcnsolve_solve (&matrix, b, x, &options, &result) != GCNSOLVE_OK)
        errx (1, "%s", result.message);
      seconds = fmin (seconds, omp_get_wtime () - start);
    }
  getrusage (RUSAGE_SELF, &usage);
  const double input = (double)a.offsets[a.rows] * (8 * a.block_size * a.block_size + 4) + 8.0 * a.rows;
  printf ("%f %d %.2e %.2f\n", seconds, result.iterations, true_residual (&a, x, b),
          1024.0 * (double)usage.ru_maxrss / input);
  free (b);
  sparse_free (&a);
  return 0;
}
