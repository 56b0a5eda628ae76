/* A dot product with a reduction clause.  */
#include "bench.h"

static int32_t size;
static double *first, *second;

static void
prepare (bool large)
{
  size = large ? 1 << 24 : 1 << 18;
  first = random_array (size);
  second = random_array (size);
  result_array (1);
}

static void
kernel (int32_t n, double *out, const double *restrict a, const double *restrict b, bool offload)
{
  double sum = 0;
#pragma omp target teams distribute parallel for if (target : offload) reduction(+ : sum)
#pragma acc parallel loop gang worker vector if (offload) present(a[ : n], b[ : n]) reduction(+ : sum)
  for (int32_t i = 0; i < n; i++)
    sum += a[i] * b[i];
#pragma omp target if (offload)
#pragma acc serial if (offload) present(out[ : 1])
  *out = sum;
}

static void
run (bool offload)
{
  kernel (size, result, first, second, offload);
}
