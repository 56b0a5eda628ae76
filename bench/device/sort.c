/* Insertion sorts of short lists in private arrays.  */
#include "bench.h"

enum
{
  LENGTH = 16
};
static int32_t lists;
static double *keys;

static void
prepare (bool large)
{
  lists = large ? 100000 : 2000;
  keys = random_array (lists * LENGTH);
  result_array (lists);
}

static void
kernel (int32_t n, double *restrict median, const double *restrict key, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop if (offload) present(median[ : n], key[ : n * LENGTH])
  for (int32_t i = 0; i < n; i++)
    {
      double sorted[LENGTH];
      for (int32_t k = 0; k < LENGTH; k++)
        {
          int32_t place = k;
          for (; place > 0 && sorted[place - 1] > key[i * LENGTH + k]; place--)
            sorted[place] = sorted[place - 1];
          sorted[place] = key[i * LENGTH + k];
        }
      median[i] = sorted[LENGTH / 2];
    }
}

static void
run (bool offload)
{
  kernel (lists, result, keys, offload);
}
