/* A matrix transposition.  */
#include "bench.h"

static int32_t side;
static double *matrix;

static void
prepare (bool large)
{
  side = large ? 2500 : 300;
  matrix = random_array (side * side);
  result_array (side * side);
}

static void
kernel (int32_t n, double *restrict t, const double *restrict a, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop if (offload) present(t[ : n * n], a[ : n * n])
  for (int32_t i = 0; i < n; i++)
    {
#pragma omp simd
#pragma acc loop
      for (int32_t j = 0; j < n; j++)
        t[i * n + j] = a[j * n + i];
    }
}

static void
run (bool offload)
{
  kernel (side, result, matrix, offload);
}
