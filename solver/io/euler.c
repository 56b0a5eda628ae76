/* euler.c - The Euler problem.  The unknowns of a cell are density, three momenta and energy.  */
#include "problems.h"

#include <math.h>

enum
{
  EQUATIONS = 5,
  ENERGY = 4
};
static const double gas_gamma = 1.4;

typedef double block[EQUATIONS][EQUATIONS];

struct flow
{
  double velocity[3], sound;
};

/* A smooth subsonic state.  It is isentropic, so that the speed of sound follows from the density.  */
static struct flow
flow_in_cell (int32_t n, int32_t cell)
{
  const int32_t place[3] = { cell % n, cell / n % n, cell / n / n };
  double wave[3];
  for (int d = 0; d < 3; d++)
    wave[d] = sin (2 * M_PI * (place[d] + 0.5) / n);
  const double density = 1 + 0.1 * wave[0] * wave[1] * wave[2];
  return (struct flow){ { 0.5 + 0.05 * wave[1], 0.1 + 0.05 * wave[2], 0.05 + 0.05 * wave[0] },
                        pow (density, (gas_gamma - 1) / 2) };
}

/* The flux Jacobian along D, less the velocity along D times the identity.  */
static void
acoustic_jacobian (const struct flow *flow, int d, block b)
{
  const double *u = flow->velocity;
  const double g = gas_gamma - 1;
  const double kinetic = (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]) / 2;
  const double enthalpy = flow->sound * flow->sound / g + kinetic;
  /* The flux is u_d (U + p e_energy) + p e_d: differentiate u_d and p.  */
  const double carried[EQUATIONS] = { 1, u[0], u[1], u[2], enthalpy };
  const double pressure_slope[EQUATIONS] = { g * kinetic, -g * u[0], -g * u[1], -g * u[2], g };
  double velocity_slope[EQUATIONS] = { -u[d] }, pushed[EQUATIONS] = { [ENERGY] = u[d] };
  velocity_slope[1 + d] = pushed[1 + d] = 1;
  for (int p = 0; p < EQUATIONS; p++)
    for (int q = 0; q < EQUATIONS; q++)
      b[p][q] = carried[p] * velocity_slope[q] + pushed[p] * pressure_slope[q];
}

/* SUM += CENTRAL * J + UPWIND * |J|, with the eigenvalues of |J| kept away from zero.  */
static void
add_jacobian (const struct flow *flow, int d, double central, double upwind, block sum)
{
  block b;
  acoustic_jacobian (flow, d, b);
  const double a = flow->velocity[d], c = flow->sound, least = 0.05 * 0.05 * c * c;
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

static void
add_diagonal (const struct flow *flow, double cfl, block sum)
{
  for (int d = 0; d < 3; d++)
    {
      add_jacobian (flow, d, 0, 1, sum);
      for (int p = 0; p < EQUATIONS; p++)
        sum[p][p] += (fabs (flow->velocity[d]) + flow->sound) / cfl;
    }
}

bool
generate_euler (int32_t n, double cfl, struct sparse *matrix)
{
  if (!generate_grid (n, EQUATIONS, matrix))
    return false;
  struct flow *flows = calloc ((size_t)matrix->rows, sizeof *flows);
  if (!flows)
    {
      sparse_free (matrix);
      return false;
    }
#pragma omp parallel for
  for (int32_t m = 0; m < matrix->rows; m++)
    flows[m] = flow_in_cell (n, m);
  block *blocks = (block *)matrix->values;
#pragma omp parallel for
  for (int32_t m = 0; m < matrix->rows; m++)
    for (int64_t k = matrix->offsets[m]; k < matrix->offsets[m + 1]; k++)
      {
        const struct flow flow = flows[matrix->indices[k]];
        const int32_t step = matrix->indices[k] - m;
        if (step == 0)
          add_diagonal (&flow, cfl, blocks[k]);
        else
          add_jacobian (&flow, (abs (step) >= n) + (abs (step) >= n * n), step > 0 ? 0.5 : -0.5, -0.5, blocks[k]);
      }
  free (flows);
  return true;
}
