/* Solve A x = A * ones by conjugate gradients with Jacobi preconditioning, on an offload device.

     gcc -O3 -no-pie -fopenacc -foffload=amdgcn-amdhsa -foffload-options=-march=gfx906 cg.c -o cg
     ACC_DEVICE_TYPE=radeon gcn-run ./cg MATRIX.mtx

   -fopenmp builds the same loops with OpenMP.  poisson:N in place of a file generates a problem of N^3 unknowns.  */
#include "../solver/io/matrix-market.c" /* NOLINT(bugprone-suspicious-include): one file to compile.  */
#include "../solver/io/poisson.c"       /* NOLINT(bugprone-suspicious-include) */

#include <time.h>

#define PRAGMA(...) _Pragma (#__VA_ARGS__)
#ifdef _OPENACC
#include <openacc.h>
#define API "OpenACC"
#define ON_DEVICE() acc_on_device (acc_device_radeon)
#define SERIAL(result) PRAGMA (acc parallel num_gangs (1) num_workers (1) copyout (result))
#define DATA(in, inout) PRAGMA (acc data copyin in copy inout)
#define LOOP(...) PRAGMA (acc parallel loop gang worker vector __VA_ARGS__)
#else
#include <omp.h>
#define API "OpenMP"
#define ON_DEVICE() !omp_is_initial_device ()
#define LIST(...) __VA_ARGS__
#define EXPANDED_PRAGMA(...) PRAGMA (__VA_ARGS__)
#define SERIAL(result) PRAGMA (omp target map (from : result))
#define DATA(in, inout) EXPANDED_PRAGMA (omp target data map (to : LIST in) map (tofrom : LIST inout))
#define LOOP(...) PRAGMA (omp target teams distribute parallel for simd __VA_ARGS__)
#endif

static const double tolerance = 1e-8;
static const int max_iterations = 20000;

/* Improve X until the squared norm of R, its residual, is at most GOAL.  WORK has room for three vectors.  */
static int
conjugate_gradients (const struct sparse *a, double *x, double *r, double *work, double goal)
{
  const int n = a->rows;
  const int64_t *offsets = a->offsets;
  const int32_t *indices = a->indices;
  const double *values = a->values;
  double *scale = work, *p = scale + n, *q = p + n;
  double rho = 0, beta = 0, norm2 = 0;
  for (int i = 0; i < n; i++)
    {
      scale[i] = 1;
      for (int64_t k = offsets[i]; k < offsets[i + 1]; k++)
        if (indices[k] == i && values[k] != 0)
          scale[i] = 1 / values[k];
      rho += r[i] * scale[i] * r[i];
      norm2 += r[i] * r[i];
    }

  int iterations = 0;
  /* clang-format off */
  DATA ((offsets[:n + 1], indices[:offsets[n]], values[:offsets[n]], scale[:n], r[:n], p[:n], q[:n]), (x[:n]))
  /* clang-format on */
  for (; norm2 > goal && iterations < max_iterations; iterations++)
    {
      LOOP ()
      for (int i = 0; i < n; i++)
        p[i] = scale[i] * r[i] + beta * p[i];

      double curvature = 0;
      LOOP (reduction (+ : curvature))
      for (int i = 0; i < n; i++)
        {
          double sum = 0;
          for (int64_t k = offsets[i]; k < offsets[i + 1]; k++)
            sum += values[k] * p[indices[k]];
          q[i] = sum;
          curvature += p[i] * sum;
        }

      const double alpha = rho / curvature, old_rho = rho;
      rho = norm2 = 0;
      LOOP (reduction (+ : rho, norm2))
      for (int i = 0; i < n; i++)
        {
          x[i] += alpha * p[i];
          r[i] -= alpha * q[i];
          rho += r[i] * scale[i] * r[i];
          norm2 += r[i] * r[i];
        }
      beta = rho / old_rho;
    }
  return iterations;
}

/* R = B - A X, on the host.  Return its squared norm.  */
static double
residual (const struct sparse *a, const double *b, const double *x, double *r)
{
  double norm2 = 0;
  sparse_multiply (a, x, r);
  for (int i = 0; i < a->rows; i++)
    {
      r[i] = b[i] - r[i];
      norm2 += r[i] * r[i];
    }
  return norm2;
}

/* Heron's method, which spares the command line its -lm.  */
static double
square_root (double square)
{
  double root = 1;
  for (int i = 0; i < 1000; i++)
    root = (root + square / root) / 2;
  return square == 0 ? 0 : root;
}

static double
seconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* VECTORS holds six vectors of zeros.  */
static bool
solve (const struct sparse *a, double *vectors)
{
  double *x = vectors, *b = x + a->rows, *r = b + a->rows, *work = r + a->rows;
  for (int i = 0; i < a->rows; i++)
    r[i] = 1;
  sparse_multiply (a, r, b);

  int on_device = 0;
  SERIAL (on_device)
  on_device = ON_DEVICE ();

  const double start = seconds (), b_norm2 = residual (a, b, x, r), goal = tolerance * tolerance * b_norm2;
  double norm2 = b_norm2;
  int iterations = 0;
  /* The recurrence drifts from the true residual, so go on until the host agrees.  */
  while (norm2 > goal && iterations < max_iterations)
    {
      iterations += conjugate_gradients (a, x, r, work, goal);
      norm2 = residual (a, b, x, r);
    }
  printf ("ran on:        %s (" API ")\n", on_device ? "the GCN device" : "the host");
  printf ("unknowns:      %d\n", a->rows);
  printf ("iterations:    %d\n", iterations);
  printf ("true residual: %.2e (%s)\n", norm2 == 0 ? 0 : square_root (norm2 / b_norm2),
          norm2 <= goal ? "converged" : "not converged");
  printf ("time:          %.3f s\n", seconds () - start);
  return norm2 <= goal;
}

int
main (int argc, char **argv)
{
  struct sparse a;
  struct gcn_error err = { "usage: cg MATRIX.mtx | poisson:N, for a matrix that fits in memory" };
  const long side = argc == 2 && strncmp (argv[1], "poisson:", 8) == 0 ? strtol (argv[1] + 8, NULL, 10) : 0;
  if (argc != 2
      || !(side > 0 && side < INT32_MAX ? generate_poisson ((int32_t)side, &a)
                                        : mtx_read_file (argv[1], MTX_SYSTEM, &a, &err)))
    {
      fprintf (stderr, "%s\n", err.message);
      return 2;
    }
  double *vectors = calloc (6 * (size_t)a.rows + 1, sizeof *vectors);
  if (!vectors)
    perror ("cg");
  const int status = !vectors ? 2 : !solve (&a, vectors);
  free (vectors);
  sparse_free (&a);
  return status;
}
