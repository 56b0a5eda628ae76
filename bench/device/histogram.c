/* A histogram by atomic updates.  */
#include "bench.h"

enum
{
  BINS = 1 << 16
};
static int32_t size;
static double *samples;

static void
prepare (bool large)
{
  size = large ? 1 << 21 : 1 << 16;
  samples = random_array (size);
  result_array (BINS);
}

static void
kernel (int32_t n, double *restrict bins, const double *restrict x, bool offload)
{
#pragma omp target teams distribute parallel for simd if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(bins[ : BINS])
  for (int32_t i = 0; i < BINS; i++)
    bins[i] = 0;
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(bins[ : BINS], x[ : n])
  for (int32_t i = 0; i < n; i++)
    {
#pragma omp atomic
#pragma acc atomic
      bins[(int32_t)(x[i] * BINS)] += 1;
    }
}

static void
run (bool offload)
{
  kernel (size, result, samples, offload);
}
