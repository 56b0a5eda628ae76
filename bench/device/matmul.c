/* A dense matrix product.  */
#include "bench.h"

static int32_t side;
static double *left, *right;

static void
prepare (bool large)
{
  side = large ? 500 : 100;
  left = random_array (side * side);
  right = random_array (side * side);
  result_array (side * side);
}

static void
kernel (int32_t n, double *restrict c, const double *restrict a, const double *restrict b, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload) collapse(2)
#pragma acc parallel loop gang worker vector if (offload) collapse(2) present(a[ : n * n], b[ : n * n], c[ : n * n])
  for (int32_t i = 0; i < n; i++)
    for (int32_t j = 0; j < n; j++)
      {
        double sum = 0;
        for (int32_t k = 0; k < n; k++)
          sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
}

static void
run (bool offload)
{
  kernel (side, result, left, right, offload);
}
