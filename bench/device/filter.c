/* A finite impulse response filter.  */
#include "bench.h"

enum
{
  TAPS = 32
};
static int32_t size;
static double *input, *weights;

static void
prepare (bool large)
{
  size = large ? 1 << 21 : 1 << 15;
  input = random_array (size + TAPS);
  weights = random_array (TAPS);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict y, const double *restrict x, const double *restrict w, bool offload)
{
#pragma omp target teams distribute parallel for simd if (target : offload)
#pragma acc parallel loop if (offload) present(y[ : n], x[ : n + TAPS], w[ : TAPS])
  for (int32_t i = 0; i < n; i++)
    {
      double sum = 0;
      for (int32_t k = 0; k < TAPS; k++)
        sum += w[k] * x[i + k];
      y[i] = sum;
    }
}

static void
run (bool offload)
{
  kernel (size, result, input, weights, offload);
}
