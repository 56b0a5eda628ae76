/* STREAM's triad, on 2^24 doubles when large.  */
#include "bench.h"

static int32_t size;
static double *first, *second;

static void
prepare (bool large)
{
  size = large ? 1 << 24 : 1 << 18;
  first = random_array (size);
  second = random_array (size);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict a, const double *restrict b, const double *restrict c, double scalar, bool offload)
{
#pragma omp target teams distribute parallel for simd if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(a[ : n], b[ : n], c[ : n])
  for (int32_t i = 0; i < n; i++)
    a[i] = b[i] + scalar * c[i];
}

static void
run (bool offload)
{
  kernel (size, result, first, second, 3, offload);
}
