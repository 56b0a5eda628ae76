/* Random walks with calls of the maths library.  */
#include "bench.h"

static int32_t paths;

static void
prepare (bool large)
{
  paths = large ? 20000 : 500;
  result_array (paths);
}

static void
kernel (int32_t n, double *restrict price, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(price[ : n])
  for (int32_t i = 0; i < n; i++)
    {
      uint32_t state = 2654435761U * (i + 1);
      double value = 100;
      for (int32_t step = 0; step < 20; step++)
        {
          state = state * 1664525 + 1013904223;
          const double u = (state + 1.0) * 0x1p-32;
          state = state * 1664525 + 1013904223;
          value *= exp (0.01 * sqrt (-2 * log (u)) * cos (state * 0x1p-31 * M_PI));
        }
      price[i] = value;
    }
}

static void
run (bool offload)
{
  kernel (paths, result, offload);
}
