/* Time libgcnsolve as petsc.c times PETSc.

   Usage: ours PROBLEM ROUNDS API METHOD
   It prints the best time of a whole gcnsolve_solve, the iterations, a residual computed here, and the process's peak
   memory over the size of the matrix's arrays.  */
#include "bench/solver/problem.h"
#include "include/gcnsolve.h"

#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>

int
main (int argc, char **argv)
{
  if (argc != 5)
    errx (2, "usage: ours PROBLEM ROUNDS API METHOD");
  struct problem p = make_problem (argv[1]);
  const struct gcnsolve_matrix matrix
      = { GCNSOLVE_BSR_ROW_MAJOR, p.a.rows, p.a.block_size, .offsets64 = p.a.offsets, .columns = p.a.indices,
          .values = p.a.values };
  const struct gcnsolve_options options
      = { .api = find_name (argv[3], gcnsolve_api_names), .method = find_name (argv[4], gcnsolve_method_names) };
  double seconds = INFINITY;
  struct gcnsolve_result result = { 0 };
  struct rusage usage = { 0 };
  for (long round = 0; round < strtol (argv[2], NULL, 10); round++)
    {
      const double start = omp_get_wtime ();
      if (gcnsolve_solve (&matrix, p.b, p.x, &options, &result) != GCNSOLVE_OK)
        errx (1, "%s", result.message);
      seconds = fmin (seconds, omp_get_wtime () - start);
    }
  getrusage (RUSAGE_SELF, &usage);
  printf ("%f %d %.2e %.2f\n", seconds, result.iterations, true_residual (&p),
          1024.0 * (double)usage.ru_maxrss / matrix_bytes (&p.a));
  free_problem (&p);
  return 0;
}
