/* euler.c - The Euler problems.  The unknowns of a cell are density, three momenta and energy.  */
#include "problems.h"
#include "tetrahedra.h"

#include <math.h>

enum
{
  EQUATIONS = 5
};
static const double gas_gamma = 1.4;

typedef double block[EQUATIONS][EQUATIONS];

struct flow
{
  double velocity[3], sound;
};

/* A smooth subsonic state.  It is isentropic, so that the speed of sound follows from the density.  */
static struct flow
flow_at (int32_t n, const int32_t place[3])
{
  double wave[3];
  for (int d = 0; d < 3; d++)
    wave[d] = sin (2 * M_PI * (place[d] + 0.5) / n);
  const double density = 1 + 0.1 * wave[0] * wave[1] * wave[2];
  return (struct flow){ { 0.5 + 0.05 * wave[1], 0.1 + 0.05 * wave[2], 0.05 + 0.05 * wave[0] },
                        pow (density, (gas_gamma - 1) / 2) };
}

static double
dot (const double x[3], const double y[3])
{
  return x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
}

/* The flux Jacobian along the unit vector D, less the velocity along D times the identity.  */
static void
acoustic_jacobian (const struct flow *flow, const double d[3], block b)
{
  const double *u = flow->velocity;
  const double g = gas_gamma - 1;
  const double kinetic = dot (u, u) / 2;
  const double enthalpy = flow->sound * flow->sound / g + kinetic;
  /* The flux is u_d (U + p e_energy) + p e_d: differentiate u_d and p.  */
  const double carried[EQUATIONS] = { 1, u[0], u[1], u[2], enthalpy };
  const double pressure_slope[EQUATIONS] = { g * kinetic, -g * u[0], -g * u[1], -g * u[2], g };
  const double velocity_slope[EQUATIONS] = { -dot (u, d), d[0], d[1], d[2] };
  const double pushed[EQUATIONS] = { 0, d[0], d[1], d[2], dot (u, d) };
  for (int p = 0; p < EQUATIONS; p++)
    for (int q = 0; q < EQUATIONS; q++)
      b[p][q] = carried[p] * velocity_slope[q] + pushed[p] * pressure_slope[q];
}

/* SUM += CENTRAL * J + UPWIND * |J|, with the eigenvalues of |J| kept away from zero.  */
static void
add_jacobian (const struct flow *flow, const double d[3], double central, double upwind, block sum)
{
  block b;
  acoustic_jacobian (flow, d, b);
  const double a = dot (flow->velocity, d), c = flow->sound, least = 0.05 * 0.05 * c * c;
  const double slow = sqrt ((a - c) * (a - c) + least), middle = sqrt (a * a + least);
  const double fast = sqrt ((a + c) * (a + c) + least);
  const double linear = central + upwind * (fast - slow) / (2 * c);
  const double quadratic = upwind * (fast - 2 * middle + slow) / (2 * c * c);
  for (int p = 0; p < EQUATIONS; p++)
    {
      sum[p][p] += central * a + upwind * middle;
      for (int q = 0; q < EQUATIONS; q++)
        {
          double square = 0;
          for (int k = 0; k < EQUATIONS; k++)
            square += b[p][k] * b[k][q];
          sum[p][q] += linear * b[p][q] + quadratic * square;
        }
    }
}

/* N x N x N cells.  Those outside are fixed at the far field.  */
struct mesh
{
  int32_t n;
  struct dual_cell (*cell_at) (const int32_t place[3]);
  int32_t *row_of; /* For each cell, counted layer by layer.  */
  struct flow *flows;
};

static struct dual_cell
cubic_cell (const int32_t place[3])
{
  (void)place;
  struct dual_cell cell = { 0 };
  for (int d = 0, stride = 1; d < 3; d++, stride *= 3)
    for (int side = -1; side <= 1; side += 2)
      {
        cell.has_face[CENTRE + side * stride] = true;
        cell.faces[CENTRE + side * stride][d] = side;
      }
  return cell;
}

#define PLACE_OF(n, cell) ((const int32_t[3]){ (cell) % (n), (cell) / (n) % (n), (cell) / (n) / (n) })

/* The rows of CELL and of its neighbours inside the mesh, else -1, by point.  Return how many there are.  */
static int32_t
find_rows (const struct mesh *mesh, int32_t cell, const struct dual_cell *shape, int32_t rows[AROUND])
{
  const int32_t n = mesh->n, *place = PLACE_OF (n, cell);
  int32_t count = 0;
  for (int point = 0; point < AROUND; point++)
    {
      bool is_coupled = point == CENTRE || shape->has_face[point];
      int32_t other = 0;
      for (int d = 2; d >= 0 && is_coupled; d--)
        {
          const int32_t coordinate = place[d] + step_along (point, d);
          is_coupled = coordinate >= 0 && coordinate < n;
          other = other * n + coordinate;
        }
      rows[point] = is_coupled ? mesh->row_of[other] : -1;
      count += is_coupled;
    }
  return count;
}

/* Store the column of POINT in its place among those of the row, and return its block.  */
static block *
place_block (struct sparse *matrix, const int32_t rows[AROUND], int point)
{
  int64_t k = matrix->offsets[rows[CENTRE]];
  for (int other = 0; other < AROUND; other++)
    k += rows[other] >= 0 && rows[other] < rows[point];
  matrix->indices[k] = rows[point];
  return (block *)matrix->values + k;
}

static void
assemble_row (const struct mesh *mesh, int32_t cell, double cfl, struct sparse *matrix)
{
  const struct dual_cell shape = mesh->cell_at (PLACE_OF (mesh->n, cell));
  int32_t rows[AROUND];
  find_rows (mesh, cell, &shape, rows);
  const struct flow *flow = &mesh->flows[rows[CENTRE]];
  block *diagonal = place_block (matrix, rows, CENTRE);
  for (int point = 0; point < AROUND; point++)
    {
      if (!shape.has_face[point])
        continue;
      const double *face = shape.faces[point], area = sqrt (dot (face, face));
      const double normal[3] = { face[0] / area, face[1] / area, face[2] / area };
      add_jacobian (flow, normal, 0, area / 2, *diagonal);
      for (int p = 0; p < EQUATIONS; p++)
        (*diagonal)[p][p] += area / 2 * (fabs (dot (flow->velocity, normal)) + flow->sound) / cfl;
      if (rows[point] >= 0)
        add_jacobian (&mesh->flows[rows[point]], normal, area / 2, -area / 2, *place_block (matrix, rows, point));
    }
}

static void
assemble (const struct mesh *mesh, double cfl, struct sparse *matrix)
{
#pragma omp parallel for
  for (int32_t cell = 0; cell < matrix->rows; cell++)
    {
      const int32_t *place = PLACE_OF (mesh->n, cell);
      const struct dual_cell shape = mesh->cell_at (place);
      int32_t rows[AROUND];
      matrix->offsets[mesh->row_of[cell] + 1] = find_rows (mesh, cell, &shape, rows);
      mesh->flows[mesh->row_of[cell]] = flow_at (mesh->n, place);
    }
  for (int32_t row = 0; row < matrix->rows; row++)
    matrix->offsets[row + 1] += matrix->offsets[row];
#pragma omp parallel for
  for (int32_t cell = 0; cell < matrix->rows; cell++)
    assemble_row (mesh, cell, cfl, matrix);
}

/* No mesh has more than WIDTH blocks a row on average.  */
static bool
generate (struct mesh mesh, int32_t width, bool is_shuffled, double cfl, struct sparse *matrix)
{
  if (!allocate_grid (mesh.n, EQUATIONS, width, matrix))
    return false;
  mesh.row_of = calloc ((size_t)matrix->rows, sizeof *mesh.row_of);
  mesh.flows = calloc ((size_t)matrix->rows, sizeof *mesh.flows);
  const bool has_room = mesh.row_of && mesh.flows;
  for (int32_t cell = 0; has_room && cell < matrix->rows; cell++)
    {
      const int32_t other = is_shuffled ? (int32_t)(random_of (cell) * (cell + 1)) : cell;
      mesh.row_of[cell] = mesh.row_of[other];
      mesh.row_of[other] = cell;
    }
  if (has_room)
    assemble (&mesh, cfl, matrix);
  else
    sparse_free (matrix);
  free (mesh.row_of);
  free (mesh.flows);
  return has_room;
}

bool
generate_euler (int32_t n, double cfl, struct sparse *matrix)
{
  return generate ((struct mesh){ .n = n, .cell_at = cubic_cell }, 7, false, cfl, matrix);
}

bool
generate_tetra (int32_t n, double cfl, struct sparse *matrix)
{
  return generate ((struct mesh){ .n = n, .cell_at = tetrahedral_cell }, 15, false, cfl, matrix);
}

bool
generate_shuffled_tetra (int32_t n, double cfl, struct sparse *matrix)
{
  return generate ((struct mesh){ .n = n, .cell_at = tetrahedral_cell }, 15, true, cfl, matrix);
}
