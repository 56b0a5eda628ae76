#include "solver/system.h"

#include "solver/ordering.h"

#include <math.h>

static bool
is_folded (const struct system *system)
{
  return system->preconditioner == GCNSOLVE_GAUSS_SEIDEL || system->preconditioner == GCNSOLVE_DILU;
}

bool
has_right_preconditioner (const struct system *system)
{
  return system->preconditioner == GCNSOLVE_ILU0 || system->preconditioner == GCNSOLVE_MULTIGRID;
}

bool
system_analyse (struct context *context, struct system *system, const struct matrix *m, struct recipe recipe,
                enum character character, bool insists)
{
  const struct module *module = context->module;
  struct level *level = &system->level;
  const bool is_cg = recipe.method == GCNSOLVE_CG, is_symmetric = is_cg || character != GENERAL;
  const bool is_multigrid = recipe.preconditioner == GCNSOLVE_MULTIGRID;
  system->preconditioner = recipe.preconditioner;
  level->context = context;
  level->kernels = recipe.precision == GCNSOLVE_SINGLE ? module->in_single : module->in_double;

  const struct extent extent
      = { item_count (&m->host), m->host.block, (int32_t)divide_up (block_count (&m->host), m->host.rows) };
  const int32_t *order = order_rows (context, &m->host);
  level_analyse (level, &m->host, order,
                 is_multigrid                                     ? smoother_colouring (is_symmetric)
                 : recipe.preconditioner == GCNSOLVE_BLOCK_JACOBI ? ONE_COLOUR
                                                                  : module->choose_colours (extent));
  release_memory (context, SCRATCH);
  const int64_t harmless_padding = 1 << 20;
  if (!insists && level->layout.tiles * LANES > 8 * block_count (&m->host) + harmless_padding)
    return false;
  level_allocate (level, recipe.preconditioner, is_cg || is_multigrid);
  if (is_multigrid)
    multigrid_analyse (&system->multigrid, level, m, order, is_symmetric);
  if (is_folded (system))
    system->halfway = new_vector (level);
  return true;
}

int32_t
system_factor (struct system *system, const struct matrix *m)
{
  const int32_t row = level_factor (&system->level, &m->device);
  multigrid_factor (&system->multigrid, m);
  /* An incomplete factorisation may take any pivot, since N makes up the difference.  */
  return system->level.matrix.diagonal ? NO_ROW : row;
}

void *
system_vector (struct system *system, int32_t number)
{
  if (!system->vectors[number])
    system->vectors[number] = new_vector (&system->level);
  return system->vectors[number];
}

void
system_clear (struct system *system)
{
  for (size_t i = 0; i < sizeof system->vectors / sizeof *system->vectors; i++)
    if (system->vectors[i])
      clear_vector (&system->level, system->vectors[i]);
}

double
system_enter (const struct system *system, void *rhs)
{
  const struct level *level = &system->level;
  double norm = sqrt (total_sum (level->context, divide_by_pivots (level, rhs, rhs)));
  combine (level, SCALED (rhs, 1 / norm, rhs));
  if (is_folded (system))
    {
      solve_triangle (level, LOWER, rhs, rhs);
      const double growth = vector_norm (level, rhs);
      combine (level, SCALED (rhs, 1 / growth, rhs));
      norm *= growth;
    }
  return norm;
}

void
system_leave (const struct system *system, void *x)
{
  if (is_folded (system))
    solve_triangle (&system->level, UPPER, x, x);
}

void
system_apply_and_probe (const struct system *system, const void *in, void *out, const void *probe, int32_t first)
{
  const struct level *level = &system->level;
  const struct sums sums = prepare_sums (level->context, level->layout.slices, 2);
  if (is_folded (system))
    {
      solve_triangle (level, UPPER, in, system->halfway);
      struct eisenstat_args args = { level->matrix, in, probe, system->halfway, out, .sums = sums };
      level->kernels->eisenstat (&args, by_colour (level, false, &args.relay));
    }
  else
    level->kernels->multiply (&(struct multiply_args){ level->matrix, in, probe, out, sums },
                              ALL_SLICES (level, mean_width (level)));
  if (probe)
    keep_totals (level->context, sums, 2, first);
}

void
system_apply (const struct system *system, const void *in, void *out)
{
  system_apply_and_probe (system, in, out, NULL, 0);
}

const void *
system_precondition (const struct system *system, const void *in, void *out)
{
  if (!has_right_preconditioner (system))
    return in;
  if (system->preconditioner == GCNSOLVE_MULTIGRID)
    multigrid_apply (&system->multigrid, in, out);
  else
    {
      solve_triangle (&system->level, LOWER, in, out);
      solve_triangle (&system->level, UPPER, out, out);
    }
  return out;
}

void
system_invert (const struct system *system, void *rhs, void *x)
{
  const struct level *level = &system->level;
  void *scaled = has_right_preconditioner (system) ? rhs : x;
  divide_by_pivots (level, rhs, scaled);
  if (is_folded (system))
    solve_triangle (level, LOWER, x, x);
  system_leave (system, x);
  system_precondition (system, scaled, x);
}
