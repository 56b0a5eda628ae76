/* STREAM's scale.  */
#include "bench.h"

static int32_t size;
static double *source;

static void
prepare (bool large)
{
  size = large ? 1 << 24 : 1 << 18;
  source = random_array (size);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict a, const double *restrict b, double scalar, bool offload)
{
#pragma omp target teams distribute parallel for simd if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(a[ : n], b[ : n])
  for (int32_t i = 0; i < n; i++)
    a[i] = scalar * b[i];
}

static void
run (bool offload)
{
  kernel (size, result, source, 3, offload);
}
