/* A 5-point stencil.  */
#include "bench.h"

static int32_t side;
static double *grid;

static void
prepare (bool large)
{
  side = large ? 3000 : 400;
  grid = random_array (side * side);
  result_array (side * side);
}

static void
kernel (int32_t n, double *restrict v, const double *restrict u, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker if (offload) present(u[ : n * n], v[ : n * n])
  for (int32_t j = 1; j < n - 1; j++)
    {
#pragma omp simd
#pragma acc loop vector
      for (int32_t i = 1; i < n - 1; i++)
        v[j * n + i] = 0.25 * (u[j * n + i - 1] + u[j * n + i + 1] + u[(j - 1) * n + i] + u[(j + 1) * n + i]);
    }
}

static void
run (bool offload)
{
  kernel (side, result, grid, offload);
}
