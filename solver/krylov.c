#include "solver/krylov.h"

#include <math.h>

static const double divergence = 1e12;

/* Count an iteration that left a residual of NORM, and tell whether to do another.  */
static bool
goes_on (struct run *run, double norm)
{
  const struct gcnsolve_options *options = run->options;
  run->last_norm = run->norm;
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

/* The arguments for OUT = X + SIGN (OVER / UNDER) Y, with the scalars of those numbers.  */
#define STEP(out_, x, sign, over, under, y)                                                                            \
  (&(struct combine_args){                                                                                             \
      .out = (out_), .count = 2, .weights = { 1, sign }, .quotients[1] = { { over }, { under } }, .terms = { x, y } })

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
      = { level->matrix, LOWER | UPPER, r, r, x, .sums = prepare_sums (level->context, level->layout.slices, 1) };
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

/* The scalars of the next two methods stay on the device, so that the host waits for it only once an iteration.  Those
   with two places alternate between them.  */
enum
{
  ONE,
  V_SQUARED = FIRST_METHOD_SCALAR,
  SIGMA, /* What divides RHO to give the length of a step.  */
  T_SQUARED,
  T_DOT_S,
  R_SQUARED,
  RHO,
  OTHER_R_SQUARED,
  OTHER_RHO
};

static uint8_t
next_rho (uint8_t rho)
{
  return rho == RHO ? OTHER_RHO : RHO;
}

/* Hestenes and Stiefel's conjugate gradients.  Q also serves for the preconditioned residual.  */
static void
conjugate_gradients (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  void *p = work (system, 0), *q = work (system, 1);
  for (uint8_t old_rho = ONE, rho = RHO;; old_rho = rho, rho = next_rho (rho))
    {
      const void *z = system_precondition (system, r, q);
      keep_weighted_dot (level, r, z, rho);
      combine (level, old_rho == ONE ? SCALED (p, 1, z) : STEP (p, z, 1, rho, old_rho, p));
      system_apply (system, p, q);
      keep_weighted_dot (level, p, q, SIGMA);
      combine (level, STEP (x, x, 1, rho, SIGMA, p));
      combine_and_keep (level, STEP (r, r, -1, rho, SIGMA, q), R_SQUARED);
      double s[FIRST_METHOD_SCALAR + METHOD_SCALARS];
      fetch_scalars (level->context, s);
      if (!goes_on (run, sqrt (s[R_SQUARED])) || !isfinite (s[rho] / s[SIGMA]))
        return;
    }
}

/* Whether half an iteration may well reach the target, which makes it worth waiting to see.  */
static bool
may_end_half_way (const struct run *run)
{
  return run->done == 0 || run->norm * (run->norm / run->last_norm) < 2 * run->target;
}

/* Van der Vorst's BiCGStab.  R also serves for the residual S after the first half of an iteration.  */
static void
bicgstab (struct system *system, void *r, void *x, struct run *run)
{
  const struct level *level = &system->level;
  void *shadow = work (system, 0), *p = work (system, 1), *v = work (system, 2), *t = work (system, 3);
  combine (level, SCALED (shadow, 1, r));
  combine (level, SCALED (p, 1, r));
  for (uint8_t rho = ONE, new_rho = RHO;; rho = new_rho, new_rho = next_rho (rho))
    {
      const void *y = system_precondition (system, p, preconditioner_work (system, 4));
      system_apply_and_probe (system, y, v, shadow, V_SQUARED);
      struct combine_args *half_step = STEP (r, r, -1, rho, SIGMA, v);
      double half_way = INFINITY;
      if (may_end_half_way (run))
        half_way = combine_and_measure (level, half_step, NULL);
      else
        combine (level, half_step);
      if (half_way <= run->target)
        {
          combine (level, STEP (x, x, 1, rho, SIGMA, y));
          goes_on (run, half_way);
          return;
        }

      const void *z = system_precondition (system, r, preconditioner_work (system, 5));
      system_apply_and_probe (system, z, t, r, T_SQUARED);
      const struct quotient alpha = { { rho }, { SIGMA } }, omega = { { T_DOT_S }, { T_SQUARED } };
      combine (level, &(struct combine_args){ .out = x,
                                              .count = 3,
                                              .weights = { 1, 1, 1 },
                                              .quotients = { [1] = alpha, omega },
                                              .terms = { x, y, z } });
      combine_and_keep (level, probing (STEP (r, r, -1, T_DOT_S, T_SQUARED, t), shadow), new_rho - 1);
      double s[FIRST_METHOD_SCALAR + METHOD_SCALARS];
      fetch_scalars (level->context, s);
      if (!goes_on (run, sqrt (s[new_rho - 1])) || !isfinite (1 / (s[rho] * s[SIGMA] * s[T_DOT_S])))
        return;
      const struct quotient beta = { { new_rho, T_SQUARED }, { SIGMA, T_DOT_S } },
                            beta_omega = { { new_rho }, { SIGMA } };
      combine (level, &(struct combine_args){ .out = p,
                                              .count = 3,
                                              .weights = { 1, 1, -1 },
                                              .quotients = { [1] = beta, beta_omega },
                                              .terms = { r, p, v } });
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
run_method (struct system *system, enum gcnsolve_method method, struct run *run)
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
