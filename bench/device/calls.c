/* A loop over small functions that are not inlined.  */
#include "bench.h"

static int32_t size;
static double *inputs;

#pragma omp declare target
#pragma acc routine seq
__attribute__ ((noinline)) static double
limited (double x, double bound)
{
  return x > bound ? bound : x < -bound ? -bound : x;
}

#pragma acc routine seq
__attribute__ ((noinline)) static double
flux (double left, double right)
{
  return 0.5 * (left * left + right * right) - limited (right - left, 2);
}
#pragma omp end declare target

static void
prepare (bool large)
{
  size = large ? 1 << 22 : 1 << 16;
  inputs = random_array (size + 1);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict f, const double *restrict u, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(f[ : n], u[ : n + 1])
  for (int32_t i = 0; i < n; i++)
    f[i] = flux (u[i], u[i + 1]);
}

static void
run (bool offload)
{
  kernel (size, result, inputs, offload);
}
