#include "solver/krylov.h"

#include <math.h>

static const double divergence = 1e12;

/* Count an iteration that left a residual of NORM, and tell whether to do another.  */
static bool
goes_on (struct run *run, double norm)
{
  const struct gcnsolve_options *options = run->options;
  run->norm = norm;
  ++*run->iterations;
  if (options->monitor && isfinite (norm))
    options->monitor (options->monitor_data, *run->iterations, norm * run->scale, false);
  run->done++;
  run->since_milestone++;
  if (norm < run->milestone / 2)
    {
      run->milestone = norm;
      run->since_milestone = 0;
    }
  const bool stalls
      = run->since_milestone >= run->patience || (norm < run->noise && run->since_milestone > 40 + run->done / 4);
  return norm > run->target && norm < divergence && !stalls && *run->iterations < options->max_iterations;
}

static void *
work (struct system *system, int32_t number)
{
  return system_vector (system, FIRST_WORK_VECTOR + number);
}

/* Room for a preconditioned vector, if any is needed.  */
static void *
preconditioner_work (struct system *system, int32_t number)
{
  return has_right_preconditioner (system) ? work (system, number) : NULL;
}

/* The arguments for OUT = X + A Y.  */
#define UPDATE(out_, x, a, y)                                                                                          \
  (&(struct combine_args){ .out = (out_), .count = 2, .weights = { 1, a }, .terms = { x, y } })
#define SCALED(out_, a, x) (&(struct combine_args){ .out = (out_), .count = 1, .weights = { a }, .terms = { x } })

static struct combine_args *
probing (struct combine_args *args, const void *probe)
{
  args->probes[args->probe_count++] = probe;
  return args;
}

/* Block Jacobi, in one pass over the matrix an iteration.  The change in X is the old X's residual.  */
static void
jacobi (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  struct sweep_args args
      = { level->matrix, LOWER | UPPER, r, r, x, prepare_sums (level->context, level->layout.slices, 1) };
  void *spare = work (system, 0);
  do
    {
      level->kernels->sweep (&args, ALL_SLICES (level, mean_width (level)));
      args.in = args.out;
      args.out = args.out == x ? spare : x;
    }
  while (goes_on (run, sqrt (total_sum (level->context, args.sums))));
  combine (level, SCALED (x, 1, args.in));
}

static void
richardson (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  void *q = work (system, 0);
  do
    {
      const void *z = system_precondition (system, r, preconditioner_work (system, 1));
      system_apply (system, z, q);
      combine (level, UPDATE (x, x, 1, z));
    }
  while (goes_on (run, combine_and_measure (level, UPDATE (r, r, -1, q), NULL)));
}

/* Hestenes and Stiefel's conjugate gradients.  Q also serves for the preconditioned residual.  */
static void
conjugate_gradients (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  void *p = work (system, 0), *q = work (system, 1);
  double old_rho = INFINITY, alpha;
  do
    {
      const void *z = system_precondition (system, r, q);
      const double rho = weighted_dot (level, r, z);
      combine (level, UPDATE (p, z, rho / old_rho, p));
      system_apply (system, p, q);
      alpha = rho / weighted_dot (level, p, q);
      if (!isfinite (alpha))
        break;
      old_rho = rho;
      combine (level, UPDATE (x, x, alpha, p));
    }
  while (goes_on (run, combine_and_measure (level, UPDATE (r, r, -alpha, q), NULL)));
}

/* Van der Vorst's BiCGStab.  R also serves for the residual after the first half of an iteration.  */
static void
bicgstab (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  void *shadow = work (system, 0), *p = work (system, 1), *v = work (system, 2), *t = work (system, 3);
  combine (level, SCALED (shadow, 1, r));
  combine (level, SCALED (p, 1, r));
  for (double rho = 1;;)
    {
      double product;
      const void *y = system_precondition (system, p, preconditioner_work (system, 4));
      system_apply (system, y, v);
      combine_and_measure (level, probing (SCALED (NULL, 1, v), shadow), &product);
      const double alpha = rho / product;
      if (!isfinite (alpha))
        return;
      const double half_way = combine_and_measure (level, UPDATE (r, r, -alpha, v), NULL);
      if (half_way <= run->target)
        {
          combine (level, UPDATE (x, x, alpha, y));
          goes_on (run, half_way);
          return;
        }

      const void *z = system_precondition (system, r, preconditioner_work (system, 5));
      system_apply (system, z, t);
      const double t_norm = combine_and_measure (level, probing (SCALED (NULL, 1, t), r), &product);
      const double omega = product / (t_norm * t_norm), old_rho = rho;
      combine (level,
               &(struct combine_args){ .out = x, .count = 3, .weights = { 1, alpha, omega }, .terms = { x, y, z } });
      const double norm = combine_and_measure (level, probing (UPDATE (r, r, -omega, t), shadow), &rho);
      const double beta = rho / old_rho * alpha / omega;
      if (!goes_on (run, norm) || !isfinite (beta))
        return;
      combine (level, &(struct combine_args){
                          .out = p, .count = 3, .weights = { 1, beta, -beta * omega }, .terms = { r, p, v } });
    }
}

/* The state of one cycle of Saad and Schultz's GMRES.  */
struct arnoldi
{
  int32_t size;
  void *basis[MAX_TERMS];
  const void *directions[MAX_TERMS];     /* The preconditioned basis, in Saad's flexible variant.  */
  double triangle[MAX_TERMS][MAX_TERMS]; /* The Hessenberg matrix by columns, after its rotations.  */
  double cosines[MAX_TERMS], sines[MAX_TERMS], rhs[MAX_TERMS];
};

/* Make the next basis vector orthonormal to the others, and store the column H.  Classical Gram-Schmidt takes two
   launches a pass; a second pass follows if the first cancelled most of the vector.  */
static void
orthonormalise (const struct level *level, const struct arnoldi *a, double *h)
{
  const int32_t count = a->size + 1;
  void *w = a->basis[count];
  double before, after;
  int32_t passes = 0;
  do
    {
      double products[MAX_TERMS];
      struct combine_args *project = SCALED (NULL, 1, w), *subtract = SCALED (w, 1, w);
      for (int32_t i = 0; i < count; i++)
        probing (project, a->basis[i]);
      before = combine_and_measure (level, project, products);
      for (int32_t i = 0; i < count; i++)
        {
          h[i] += products[i];
          subtract->weights[subtract->count] = -products[i];
          subtract->terms[subtract->count++] = a->basis[i];
        }
      after = combine_and_measure (level, subtract, NULL);
    }
  while (after < 0.05 * before && ++passes < 2);
  h[count] = after;
  combine (level, SCALED (w, after > 0 ? 1 / after : 0, w));
}

/* Take the new column into the least-squares problem, and return that problem's residual.  */
static double
rotate (struct arnoldi *a)
{
  const int32_t j = a->size++;
  double *h = a->triangle[j];
  for (int32_t i = 0; i < j; i++)
    {
      const double upper = a->cosines[i] * h[i] + a->sines[i] * h[i + 1];
      h[i + 1] = a->cosines[i] * h[i + 1] - a->sines[i] * h[i];
      h[i] = upper;
    }
  const double length = hypot (h[j], h[j + 1]);
  a->cosines[j] = h[j] / length;
  a->sines[j] = h[j + 1] / length;
  h[j] = length;
  a->rhs[j + 1] = -a->sines[j] * a->rhs[j];
  a->rhs[j] *= a->cosines[j];
  return fabs (a->rhs[j + 1]);
}

/* Add the cycle's best combination to X.  */
static void
finish_cycle (struct system *system, const struct arnoldi *a, bool is_flexible, void *x)
{
  struct combine_args step = { .out = a->basis[a->size], .count = a->size };
  for (int32_t i = a->size - 1; i >= 0; i--)
    {
      double sum = a->rhs[i];
      for (int32_t j = i + 1; j < a->size; j++)
        sum -= a->triangle[j][i] * step.weights[j];
      step.weights[i] = sum / a->triangle[i][i];
      step.terms[i] = is_flexible ? a->directions[i] : a->basis[i];
    }
  combine (&system->level, &step);
  combine (&system->level,
           UPDATE (x, x, 1, is_flexible ? step.out : system_precondition (system, step.out, a->basis[0])));
}

static void
gmres (struct system *system, void *r, void *x, struct run *run, bool is_flexible)
{
  const struct level *level = &system->level;
  void *first = work (system, 0);
  combine (level, SCALED (first, 1, r));
  for (double norm = 1;;)
    {
      struct arnoldi a = { .basis = { first }, .rhs = { norm } };
      bool is_going = true;
      while (is_going && a.size < run->options->restart)
        {
          void *room = preconditioner_work (system, MAX_TERMS + (is_flexible ? a.size : 0));
          a.basis[a.size + 1] = work (system, a.size + 1);
          a.directions[a.size] = system_precondition (system, a.basis[a.size], room);
          system_apply (system, a.directions[a.size], a.basis[a.size + 1]);
          orthonormalise (level, &a, a.triangle[a.size]);
          is_going = goes_on (run, rotate (&a));
        }
      finish_cycle (system, &a, is_flexible, x);
      if (!is_going)
        return;
      system_apply (system, x, first);
      norm = combine_and_measure (level, UPDATE (first, r, -1, first), NULL);
      combine (level, SCALED (first, 1 / norm, first));
    }
}

void
iterate (struct system *system, enum gcnsolve_method method, struct run *run)
{
  void *r = system_vector (system, RHS), *x = system_vector (system, SOLUTION);
  clear_vector (&system->level, x);
  run->norm = run->milestone = 1;
  if (method == GCNSOLVE_CG)
    conjugate_gradients (system, r, x, run);
  else if (method == GCNSOLVE_BICGSTAB)
    bicgstab (system, r, x, run);
  else if (method != GCNSOLVE_JACOBI)
    gmres (system, r, x, run, method == GCNSOLVE_FGMRES);
  else if (system->preconditioner == GCNSOLVE_BLOCK_JACOBI)
    jacobi (system, r, x, run);
  else
    richardson (system, r, x, run);
}
