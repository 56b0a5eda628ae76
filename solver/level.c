#include "solver/level.h"

#include <math.h>

void
level_analyse (struct level *level, const struct bsr *pattern, const int32_t *order, int32_t colouring)
{
  level->layout = lay_out (level->context, pattern, order, colouring);
  level->matrix = (struct packed){ .slices = level->layout.slices, .block = pattern->block };
  level->stretches = (int32_t)divide_up ((int64_t)(level->layout.slices + 1) * pattern->block * LANES, STRETCH);
  level->matrix.position_of
      = device_view (level->context, FOR_METHOD, level->layout.position_of, sizeof (int32_t) * (size_t)pattern->rows);
}

static void *
new_tiles (const struct level *level, int64_t count)
{
  const size_t tile_size = level->kernels->real_size * (size_t)(level->matrix.block * level->matrix.block) * LANES;
  return device_allocate (level->context, FOR_METHOD, tile_size * (size_t)count);
}

void
level_allocate (struct level *level, enum gcnsolve_preconditioner preconditioner, bool keeps_pivots)
{
  struct context *context = level->context;
  const struct layout *layout = &level->layout;
  struct packed *m = &level->matrix;
  const size_t slices = (size_t)layout->slices;
  m->row_at = device_view (context, FOR_SETUP, layout->row_at, sizeof (int32_t) * slices * LANES);
  m->lower = device_view (context, FOR_METHOD, layout->lower, sizeof (int64_t) * (slices + 2));
  m->upper = device_view (context, FOR_METHOD, layout->upper, sizeof (int64_t) * (slices + 2));
  m->columns = device_allocate (context, FOR_METHOD, sizeof (int32_t) * (size_t)layout->tiles * LANES);
  m->tiles = new_tiles (level, layout->tiles);
  m->factors = preconditioner == GCNSOLVE_ILU0 ? new_tiles (level, layout->tiles) : m->tiles;
  m->inverse = new_tiles (level, layout->slices);
  if (preconditioner == GCNSOLVE_ILU0 || preconditioner == GCNSOLVE_DILU)
    m->diagonal = new_tiles (level, layout->slices);
  if (context->module->marks_per_item)
    level->marks = device_allocate (context, FOR_METHOD,
                                    sizeof (uint32_t) * (slices + 1) * (size_t)context->module->marks_per_item);
  if (keeps_pivots)
    m->pivot = new_tiles (level, layout->slices);
}

int32_t
mean_width (const struct level *level)
{
  return (int32_t)(level->layout.tiles / level->layout.slices) + 1;
}

struct schedule
by_colour (const struct level *level, bool backward, struct relay *relay)
{
  const int32_t b = level->matrix.block;
  if (relay)
    *relay = (struct relay){ level->marks, ++level->context->relays };
  return (struct schedule){ level->layout.bounds,
                            level->layout.colours,
                            backward,
                            relay && relay->marks,
                            (mean_width (level) / 2 + 1) * b * b,
                            b };
}

int32_t
level_factor (const struct level *level, const struct bsr *source)
{
  const int32_t slices = level->layout.slices;
  const struct factor_args args
      = { level->matrix, *source, level->layout.is_split, prepare_sums (level->context, slices, 1) };
  struct schedule schedule
      = level->matrix.diagonal ? by_colour (level, false, NULL) : ALL_SLICES (level, mean_width (level));
  schedule.cost *= 8;
  level->kernels->factor (&args, schedule);
  if (total_sum (level->context, args.sums) == 0)
    return NO_ROW;
  const double *culprit
      = host_view (level->context, SCRATCH, args.sums.values, sizeof (double) * (size_t)args.sums.length);
  while (*culprit == 0)
    culprit++;
  return (int32_t)*culprit - 1;
}

static size_t
vector_size (const struct level *level)
{
  return level->kernels->real_size * (size_t)level->stretches * STRETCH;
}

void *
new_vector (const struct level *level)
{
  return device_allocate (level->context, FOR_METHOD, vector_size (level));
}

void
clear_vector (const struct level *level, void *vector)
{
  clear_memory (level->context, vector, vector_size (level));
}

void
solve_triangle (const struct level *level, enum parts part, const void *rhs, void *x)
{
  struct sweep_args args = { .matrix = level->matrix, .parts = part, .rhs = rhs, .in = x, .out = x };
  args.matrix.tiles = args.matrix.factors;
  level->kernels->sweep (&args, by_colour (level, part == UPPER, &args.relay));
}

struct sums
divide_by_pivots (const struct level *level, const void *in, void *out)
{
  const struct scale_args args
      = { level->matrix.inverse, in, out, prepare_sums (level->context, level->layout.slices, 1) };
  level->kernels->scale (&args, ALL_SLICES (level, 2));
  return args.sums;
}

void
combine (const struct level *level, struct combine_args *args)
{
  args->scalars = level->context->scalars;
  level->kernels->combine (args,
                           ALL_AT_ONCE (level->stretches, 1, (args->count + args->probe_count) * STRETCH / LANES));
}

static struct sums
combine_with_sums (const struct level *level, struct combine_args *args)
{
  args->sums = prepare_sums (level->context, level->stretches, args->probe_count + 1);
  combine (level, args);
  return args->sums;
}

void
combine_and_keep (const struct level *level, struct combine_args *args, int32_t first)
{
  keep_totals (level->context, combine_with_sums (level, args), args->probe_count + 1, first);
}

double
combine_and_measure (const struct level *level, struct combine_args *args, double *products)
{
  double totals[MAX_TERMS + 1];
  total_sums (level->context, combine_with_sums (level, args), args->probe_count + 1, totals);
  for (int32_t j = 0; j < args->probe_count; j++)
    products[j] = totals[j + 1];
  return sqrt (totals[0]);
}

double
vector_norm (const struct level *level, const void *x)
{
  return sqrt (total_sum (level->context, combine_with_sums (level, SCALED (NULL, 1, x))));
}

void
keep_weighted_dot (const struct level *level, const void *x, const void *y, int32_t scalar)
{
  const struct weigh_args args = { level->matrix.pivot, x, y, prepare_sums (level->context, level->layout.slices, 1) };
  level->kernels->weigh (&args, ALL_SLICES (level, 3));
  keep_totals (level->context, args.sums, 1, scalar);
}
