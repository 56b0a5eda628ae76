#include "solver/multigrid.h"

#include "solver/aggregate.h"

#include <math.h>

enum
{
  MOST_UNKNOWNS_TO_INVERT = 256
};

/* Piecewise constant interpolation makes a diffusion operator about twice too stiff.  Any weight below 2 keeps a
   W-cycle positive definite.  */
static const double symmetric_weight = 1.7;

static int32_t
dense_size (const struct grid *grid)
{
  return grid->level.layout.slices * grid->level.matrix.block * LANES;
}

/* Translate GROUPS into the positions of both grids.  What has no counterpart points at the ghost slice.  */
static void
link_grids (struct context *context, const struct layout *fine, const struct groups *groups, struct grid *grid)
{
  const struct layout *coarse = &grid->level.layout;
  const int32_t fine_size = fine->slices * LANES, coarse_size = coarse->slices * LANES;
  int32_t *parents = HOST_ARRAY (context, FOR_METHOD, int32_t, fine_size);
  int32_t *members = HOST_ARRAY (context, FOR_METHOD, int32_t, (int64_t)coarse_size *MAX_MEMBERS);
#pragma omp parallel if (fine_size > PARALLEL_ENTRIES)
  {
#pragma omp for nowait
    for (int32_t position = 0; position < fine_size; position++)
      {
        const int32_t row = fine->row_at[position], group = row == NO_ROW ? NO_ROW : groups->group[row];
        parents[position] = group == NO_ROW ? coarse_size : coarse->position_of[group];
      }
#pragma omp for
    for (int32_t position = 0; position < coarse_size; position++)
      for (int32_t i = 0; i < MAX_MEMBERS; i++)
        {
          const int64_t group = coarse->row_at[position];
          const int32_t row = group == NO_ROW ? NO_ROW : groups->members[group * MAX_MEMBERS + i];
          members[((int64_t)position / LANES * MAX_MEMBERS + i) * LANES + position % LANES]
              = row == NO_ROW ? fine_size : fine->position_of[row];
        }
  }
  grid->parents = device_view (context, FOR_METHOD, parents, sizeof *parents * (size_t)fine_size);
  grid->members = device_view (context, FOR_METHOD, members, sizeof *members * (size_t)coarse_size * MAX_MEMBERS);
}

/* Add a grid below the last, whose matrix is M, unless its rows hardly group.  */
static bool
add_grid (struct multigrid *mg, const struct matrix *m, const int32_t *order)
{
  struct grid *fine = &mg->grids[mg->count - 1], *grid = fine + 1;
  struct context *context = fine->level.context;
  const struct bsr host = with_values (context, m);
  const struct groups groups = aggregate (context, &host, order);
  if (groups.count == 0 || groups.count > 0.6 * host.rows)
    return false;
  merge_pattern (context, FOR_SETUP, &host, &groups, host.block, &grid->sums);
  const struct bsr pattern = grid->sums.matrix.host;
  const bool is_last = groups.count * host.block <= MOST_UNKNOWNS_TO_INVERT;
  grid->level = (struct level){ .context = context, .kernels = fine->level.kernels };
  level_analyse (&grid->level, &pattern, NULL, is_last ? ONE_COLOUR : smoother_colouring (mg->is_symmetric));
  link_grids (context, &fine->level.layout, &groups, grid);
  fine->defect = new_vector (&fine->level);
  grid->rhs = new_vector (&grid->level);
  grid->x = new_vector (&grid->level);
  mg->count++;
  if (is_last)
    {
      const size_t size = (size_t)dense_size (grid);
      mg->inverse = device_allocate (context, FOR_METHOD, grid->level.kernels->real_size * size * size);
      direct_analyse (context, &mg->coarsest, &pattern);
    }
  else
    level_allocate (&grid->level, GCNSOLVE_GAUSS_SEIDEL, true);
  return true;
}

static bool
annihilates_constants (const struct bsr *m)
{
  for (int32_t row = 0; row < m->rows * m->block; row++)
    {
      double sum = 0, size = 0;
      EACH_ENTRY (m, row / m->block, k)
        for (int32_t q = 0; q < m->block; q++)
          {
            const double value = element_of (m, row / m->block, k, row % m->block, q);
            sum += value;
            size += fabs (value);
          }
      if (fabs (sum) > 1e-11 * size)
        return false;
    }
  return true;
}

/* Of each of the N lines of a square matrix, which start at steps of ACROSS and run at steps of ALONG.  */
static void
remove_means (double *matrix, int32_t n, int32_t across, int32_t along)
{
  for (double *line = matrix; line < matrix + n * across; line += across)
    {
      double sum = 0;
      for (int32_t i = 0; i < n; i++)
        sum += line[i * along];
      for (int32_t i = 0; i < n; i++)
        line[i * along] -= sum / n;
    }
}

/* The shift lets a matrix whose null space is the constants, such as a pressure equation's, be inverted.  The
   constants then come out of the inverse, where they would magnify rounding errors by the shift's reciprocal.  */
static void
invert_coarsest (struct multigrid *mg)
{
  const struct grid *grid = &mg->grids[mg->count - 1];
  struct context *context = grid->level.context;
  const struct bsr m = with_values (context, &grid->sums.matrix);
  const size_t real_size = grid->level.kernels->real_size;
  const int32_t b = m.block, n = m.rows * b, size = dense_size (grid);
  double *columns = HOST_ARRAY (context, SCRATCH, double, n *n);
  const bool floats = annihilates_constants (&m);
  if (direct_factor (context, &mg->coarsest, &m, real_size == sizeof (float) || floats ? 1e-4 : 1e-10) == NO_ROW)
    {
      for (int32_t i = 0; i < n; i++)
        columns[i * n + i] = 1;
      direct_solve (&mg->coarsest, columns, n);
    }
  if (floats)
    remove_means (columns, n, n, 1);
  if (floats && mg->is_symmetric)
    remove_means (columns, n, 1, n);
  void *inverse = host_allocate (context, SCRATCH, real_size * (size_t)(size * size));
  int32_t place[MOST_UNKNOWNS_TO_INVERT];
  for (int32_t i = 0; i < n; i++)
    place[i] = vector_index (grid->level.layout.position_of[i / b], b) + i % b * LANES;
  for (int32_t j = 0; j < n; j++)
    for (int32_t i = 0; i < n; i++)
      {
        const int32_t index = (place[i] / LANES * size + place[j]) * LANES + place[i] % LANES;
        if (real_size == sizeof (float))
          ((float *)inverse)[index] = (float)columns[j * n + i];
        else
          ((double *)inverse)[index] = columns[j * n + i];
      }
  upload (context, mg->inverse, inverse, real_size * (size_t)(size * size));
}

/* Sum M, the matrix of the grid above, into that of grid G, which is returned.  Its values are scratch.  */
static const struct matrix *
factor_grid (struct multigrid *mg, int32_t g, const struct matrix *m)
{
  struct grid *grid = &mg->grids[g];
  merge_values (grid->level.context, SCRATCH, &m->device, &grid->sums);
  if (grid->level.matrix.tiles)
    level_factor (&grid->level, &grid->sums.matrix.device);
  else
    invert_coarsest (mg);
  return &grid->sums.matrix;
}

void
multigrid_analyse (struct multigrid *mg, const struct level *fine, const struct matrix *m, const int32_t *order,
                   bool is_symmetric)
{
  mg->grids[0].level = *fine;
  mg->count = 1;
  mg->is_symmetric = is_symmetric;
  for (; mg->count < MAX_GRIDS && !mg->inverse && add_grid (mg, m, order); order = NULL)
    m = factor_grid (mg, mg->count - 1, m);
  mg->is_current = true;
}

void
multigrid_factor (struct multigrid *mg, const struct matrix *m)
{
  for (int32_t g = 1; g < mg->count && !mg->is_current; g++)
    m = factor_grid (mg, g, m);
  mg->is_current = false;
}

static void
smooth (const struct level *level, const void *rhs, void *x, bool backward)
{
  const struct sweep_args args = { .matrix = level->matrix, .parts = LOWER | UPPER, .rhs = rhs, .in = x, .out = x };
  level->kernels->sweep (&args, by_colour (level, backward, NULL));
}

static void cycle (const struct multigrid *mg, int32_t g, const void *rhs, void *x, bool from_zero);

/* Correct X on grid G by the grids below.  RHS is NULL if X comes straight from a forward solve.  */
static void
correct_coarsely (const struct multigrid *mg, int32_t g, const void *rhs, void *x)
{
  const struct grid *grid = &mg->grids[g], *coarse = grid + 1;
  const struct level *level = &grid->level, *below = &coarse->level;
  const struct real_kernels *kernels = level->kernels;
  kernels->defect (&(struct defect_args){ level->matrix, rhs, x, grid->defect },
                   ALL_SLICES (level, mean_width (level)));
  kernels->coarsen (&(struct coarsen_args){ coarse->members, below->matrix.inverse, grid->defect, coarse->rhs },
                    ALL_SLICES (below, MAX_MEMBERS));
  /* A second visit is affordable only where the grid shrinks well.  */
  const bool visits_twice = below->matrix.tiles && 3 * below->layout.tiles < level->layout.tiles;
  if (!below->matrix.tiles)
    kernels->dense (&(struct dense_args){ dense_size (coarse), mg->inverse, coarse->rhs, coarse->x },
                    ALL_AT_ONCE (dense_size (coarse) / LANES, 1, dense_size (coarse)));
  else
    cycle (mg, g + 1, coarse->rhs, coarse->x, true);
  if (visits_twice)
    cycle (mg, g + 1, coarse->rhs, coarse->x, false);
  const bool stretches = mg->is_symmetric && (visits_twice || !below->matrix.tiles);
  kernels->prolong (&(struct prolong_args){ coarse->parents, stretches ? symmetric_weight : 1, coarse->x, x },
                    ALL_SLICES (level, 2));
}

static void
cycle (const struct multigrid *mg, int32_t g, const void *rhs, void *x, bool from_zero)
{
  const struct level *level = &mg->grids[g].level;
  if (from_zero)
    solve_triangle (level, LOWER, rhs, x);
  else
    smooth (level, rhs, x, false);
  if (g + 1 < mg->count)
    correct_coarsely (mg, g, from_zero ? NULL : rhs, x);
  smooth (level, rhs, x, true);
  if (!mg->is_symmetric)
    {
      smooth (level, rhs, x, false);
      smooth (level, rhs, x, true);
    }
}

void
multigrid_apply (const struct multigrid *mg, const void *rhs, void *x)
{
  cycle (mg, 0, rhs, x, true);
}
