/* A 7-point stencil with collapsed loops.  */
#include "bench.h"

static int32_t side;
static double *grid;

static void
prepare (bool large)
{
  side = large ? 200 : 50;
  grid = random_array (side * side * side);
  result_array (side * side * side);
}

static void
kernel (int32_t n, double *restrict v, const double *restrict u, bool offload)
{
#pragma omp target teams distribute parallel for simd if (target : offload) collapse(3)
#pragma acc parallel loop gang worker vector if (offload) collapse(3) present(u[ : n * n * n], v[ : n * n * n])
  for (int32_t k = 1; k < n - 1; k++)
    for (int32_t j = 1; j < n - 1; j++)
      for (int32_t i = 1; i < n - 1; i++)
        {
          const int32_t m = (k * n + j) * n + i;
          v[m] = u[m - 1] + u[m + 1] + u[m - n] + u[m + n] + u[m - n * n] + u[m + n * n] - 6 * u[m];
        }
}

static void
run (bool offload)
{
  kernel (side, result, grid, offload);
}
