/* Escape times, summed by row.  */

/* The device fuses multiply-adds, which changes the fate of a few points on the boundary.  */
#define TOLERANCE 1e-2
#include "bench.h"

static int32_t side;

static void
prepare (bool large)
{
  side = large ? 640 : 160;
  result_array (side);
}

static void
kernel (int32_t n, double *restrict sums, double step, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(sums[ : n])
  for (int32_t j = 0; j < n; j++)
    {
      int32_t total = 0;
      for (int32_t i = 0; i < n; i++)
        {
          double x = 0, y = 0;
          int32_t k = 0;
          for (; k < 100 && x * x + y * y < 4; k++)
            {
              const double next = x * x - y * y + (i * step - 2);
              y = 2 * x * y + (j * step - 1.25);
              x = next;
            }
          total += k;
        }
      sums[j] = total;
    }
}

static void
run (bool offload)
{
  kernel (side, result, 2.5 / side, offload);
}
