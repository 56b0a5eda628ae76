/* The nearest of 16 centres for each point in space.  */
#include "bench.h"

enum
{
  CENTRES = 16
};
static int32_t size;
static double *points, *centres;

static void
prepare (bool large)
{
  size = large ? 1 << 20 : 1 << 14;
  points = random_array (3 * size);
  centres = random_array (3 * CENTRES);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict nearest, const double *restrict p, const double *restrict c, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop if (offload) present(nearest[ : n], p[ : 3 * n], c[ : 3 * CENTRES])
  for (int32_t i = 0; i < n; i++)
    {
      double least = INFINITY;
      for (int32_t k = 0; k < CENTRES; k++)
        {
          double distance = 0;
          for (int32_t d = 0; d < 3; d++)
            distance += (p[3 * i + d] - c[3 * k + d]) * (p[3 * i + d] - c[3 * k + d]);
          if (distance < least)
            {
              least = distance;
              nearest[i] = k;
            }
        }
    }
}

static void
run (bool offload)
{
  kernel (size, result, points, centres, offload);
}
