/* Table look-ups by binary search.  */
#include "bench.h"

enum
{
  ENTRIES = 50000
};
static int32_t size;
static double *table, *keys;

static void
prepare (bool large)
{
  size = large ? 500000 : 10000;
  table = malloc (ENTRIES * sizeof *table);
  for (int32_t i = 0; i < ENTRIES; i++)
    table[i] = pow ((double)i / (ENTRIES - 1), 2);
  to_device (table, ENTRIES * sizeof *table);
  keys = random_array (size);
  result_array (size);
}

static void
kernel (int32_t n, double *restrict found, const double *restrict grid, const double *restrict key, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(found[ : n], grid[ : ENTRIES], key[ : n])
  for (int32_t i = 0; i < n; i++)
    {
      int32_t low = 0, high = ENTRIES - 1;
      while (high - low > 1)
        {
          const int32_t middle = (low + high) / 2;
          if (grid[middle] > key[i])
            high = middle;
          else
            low = middle;
        }
      found[i] = low + (key[i] - grid[low]);
    }
}

static void
run (bool offload)
{
  kernel (size, result, table, keys, offload);
}
