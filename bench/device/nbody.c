/* Accelerations of bodies, with a square root and a division for each pair.  */
#include "bench.h"

static int32_t bodies;
static double *positions;

static void
prepare (bool large)
{
  bodies = large ? 1500 : 200;
  positions = random_array (3 * bodies);
  result_array (3 * bodies);
}

static void
kernel (int32_t n, double *restrict a, const double *restrict p, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(a[ : 3 * n], p[ : 3 * n])
  for (int32_t i = 0; i < n; i++)
    {
      double ax = 0, ay = 0, az = 0;
      for (int32_t j = 0; j < n; j++)
        {
          const double dx = p[j] - p[i], dy = p[n + j] - p[n + i], dz = p[2 * n + j] - p[2 * n + i];
          const double r2 = dx * dx + dy * dy + dz * dz + 0.01, w = 1 / (r2 * sqrt (r2));
          ax += dx * w;
          ay += dy * w;
          az += dz * w;
        }
      a[i] = ax;
      a[n + i] = ay;
      a[2 * n + i] = az;
    }
}

static void
run (bool offload)
{
  kernel (bodies, result, positions, offload);
}
