/* Time cuSPARSE as resident.c times libgcnsolve: BiCGStab with block ILU(0), or for a scalar matrix CG with IC(0).

   Usage: cusparse PROBLEM (copy | VARIANT)...
   The variants are the ways to call it.  With blocks: rows or columns, for how a block is stored, and with -levels if
   the triangular solves use a level analysis.  Without: transposing, or stored for an explicit transposed factor.  */
#if __has_include(<cusparse.h>)
#include "bench/solver/cusparse-factors.h"
#include "bench/solver/phases.h"

#include <cublas_v2.h>

enum
{
  MOST_ITERATIONS = 10000,
  WORK_VECTORS = 7
};
static const double tolerance = 1e-8;

struct solver
{
  struct factors factors;
  cublasHandle_t blas;
  int n;
  double *b, *x, *work[WORK_VECTORS];
};

static double
dot (const struct solver *s, const double *x, const double *y)
{
  double product;
  REQUIRE (cublasDdot (s->blas, s->n, x, 1, y, 1, &product));
  return product;
}

/* OUT = X + A Y, in one pass.  */
static void
add (const struct solver *s, double *out, const double *x, double a, const double *y)
{
  if (out == x)
    REQUIRE (cublasDaxpy (s->blas, s->n, &a, y, 1, out, 1));
  else
    REQUIRE (cublasDgeam (s->blas, CUBLAS_OP_N, CUBLAS_OP_N, s->n, 1, &(double){ 1 }, x, s->n, &a, y, s->n, out, s->n));
}

static void
copy (const struct solver *s, double *out, const double *in)
{
  REQUIRE (cublasDcopy (s->blas, s->n, in, 1, out, 1));
}

/* Both take the residual in the first work vector, stop when its square is GOAL, and return their iterations.  */
static int32_t
bicgstab (struct solver *s, double goal)
{
  double *r = s->work[0], *shadow = s->work[1], *p = s->work[2], *v = s->work[3], *t = s->work[4], *y = s->work[5];
  copy (s, shadow, r);
  copy (s, p, r);
  double rho = dot (s, r, r);
  for (int32_t iterations = 1;; iterations++)
    {
      precondition (&s->factors, p, s->work[6], y);
      multiply (&s->factors, y, v);
      const double alpha = rho / dot (s, shadow, v), old_rho = rho;
      add (s, s->x, s->x, alpha, y);
      add (s, r, r, -alpha, v);
      if (!(dot (s, r, r) > goal))
        return iterations;
      precondition (&s->factors, r, s->work[6], y);
      multiply (&s->factors, y, t);
      const double omega = dot (s, t, r) / dot (s, t, t);
      add (s, s->x, s->x, omega, y);
      add (s, r, r, -omega, t);
      if (!(dot (s, r, r) > goal) || iterations == MOST_ITERATIONS)
        return iterations;
      rho = dot (s, shadow, r);
      add (s, p, p, -omega, v);
      add (s, p, r, rho / old_rho * alpha / omega, p);
    }
}

static int32_t
conjugate_gradients (struct solver *s, double goal)
{
  double *r = s->work[0], *z = s->work[1], *p = s->work[2], *q = s->work[3], old_rho = INFINITY;
  for (int32_t iterations = 1;; iterations++)
    {
      precondition (&s->factors, r, q, z);
      const double rho = dot (s, r, z);
      add (s, p, z, rho / old_rho, p);
      multiply (&s->factors, p, q);
      const double alpha = rho / dot (s, p, q);
      add (s, s->x, s->x, alpha, p);
      add (s, r, r, -alpha, q);
      if (!(dot (s, r, r) > goal) || iterations == MOST_ITERATIONS)
        return iterations;
      old_rho = rho;
    }
}

/* Start again while the true residual is above the tolerance.  */
static int32_t
solve (struct solver *s)
{
  const double goal = tolerance * tolerance * dot (s, s->b, s->b);
  double *r = s->work[0];
  int32_t iterations = 0;
  REQUIRE (cudaMemset (s->x, 0, sizeof (double) * (size_t)s->n));
  copy (s, r, s->b);
  do
    {
      iterations += s->factors.block > 1 ? bicgstab (s, goal) : conjugate_gradients (s, goal);
      multiply (&s->factors, s->x, r);
      add (s, r, s->b, -1, r);
    }
  while (dot (s, r, r) > goal && iterations < MOST_ITERATIONS);
  return iterations;
}

static double
free_memory (void)
{
  size_t free, total;
  REQUIRE (cudaMemGetInfo (&free, &total));
  return (double)free;
}

static void
time_variant (const struct problem *p, const char *variant)
{
  const size_t size = sizeof (double) * (size_t)p->unknowns;
  struct solver s = { .n = (int)p->unknowns };
  REQUIRE (cublasCreate (&s.blas));
  const double free_at_start = free_memory ();
  upload_matrix (&s.factors, &p->a, variant);
  s.b = on_device (&s.factors, p->b, size);
  s.x = on_device (&s.factors, NULL, size);
  for (int i = 0; i < WORK_VECTORS; i++)
    s.work[i] = on_device (&s.factors, NULL, size);

  double start = now (), middle, product = INFINITY;
  analyse (&s.factors, s.work[0], s.work[1]);
  struct phases best = { .analysis = now () - start };
  /* Libraries load each kernel on its first use.  */
  factorise (&s.factors);
  copy (&s, s.work[0], s.b);
  (s.factors.block > 1 ? bicgstab : conjugate_gradients) (&s, dot (&s, s.b, s.b) / 100);
  int32_t iterations;
  do
    {
      start = now ();
      factorise (&s.factors);
      middle = now ();
      iterations = solve (&s);
    }
  while (note_round (&best, middle - start, now () - middle, iterations));
  REQUIRE (cudaMemcpy (p->x, s.x, size, cudaMemcpyDeviceToHost));
  print_phases (variant, &best, p, free_at_start - free_memory ());
  for (int round = 0; round < 10; round++)
    {
      start = now ();
      multiply (&s.factors, s.b, s.x);
      product = fmin (product, now () - start);
    }
  print_product (variant, p, product);
  free_factors (&s.factors);
  cublasDestroy (s.blas);
}

/* The card's bandwidth, counting the bytes read and those written.  */
static void
time_copy (void)
{
  const size_t size = (size_t)2 << 30;
  char *memory;
  double seconds = INFINITY;
  REQUIRE (cudaMalloc ((void **)&memory, 2 * size));
  REQUIRE (cudaMemset (memory, 0x5a, size));
  for (int round = 0; round < 10; round++)
    {
      const double start = now ();
      REQUIRE (cudaMemcpy (memory + size, memory, size, cudaMemcpyDeviceToDevice));
      seconds = fmin (seconds, now () - start);
    }
  printf ("copy %.0f\n", 2.0 * (double)size / seconds / 1e9);
  cudaFree (memory);
}

int
main (int argc, char **argv)
{
  if (argc < 3)
    errx (2, "usage: cusparse PROBLEM (copy | VARIANT)...");
  struct problem p = make_problem (argv[1]);
  for (int i = 2; i < argc; i++)
    if (strcmp (argv[i], "copy") == 0)
      time_copy ();
    else
      time_variant (&p, argv[i]);
  free_problem (&p);
  return 0;
}
#endif
