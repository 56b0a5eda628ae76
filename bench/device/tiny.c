/* A hundred regions with little to do.  */
#include "bench.h"

static int32_t size;
static double *source;

static void
prepare (bool large)
{
  size = large ? 4096 : 64;
  source = random_array (size);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict a, const double *restrict b, bool offload)
{
  for (int32_t step = 0; step < 100; step++)
    {
#pragma omp target teams distribute parallel for simd if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(a[ : n], b[ : n])
      for (int32_t i = 0; i < n; i++)
        a[i] = b[i] + step;
    }
}

static void
run (bool offload)
{
  kernel (size, result, source, offload);
}
