/* The lengths of Collatz sequences: 64-bit integers and branches.  */
#include "bench.h"

static int32_t size;

static void
prepare (bool large)
{
  size = large ? 200000 : 4000;
  result_array (size);
}

static void
kernel (int32_t n, double *restrict length, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop if (offload) present(length[ : n])
  for (int32_t i = 0; i < n; i++)
    {
      int32_t steps = 0;
      for (uint64_t x = i + 1; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x >> 1;
      length[i] = steps;
    }
}

static void
run (bool offload)
{
  kernel (size, result, offload);
}
