/* Print the median time of an empty region, in nanoseconds, after a warm-up.  */
#include "../offloads.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  BATCHES = 21,
  BATCH = 256 /* Long enough that each bears its share of the work that the profile does in batches.  */
};

static void
empty_region (void)
{
#ifdef _OPENACC
#pragma acc parallel
#else
#pragma omp target
#endif
  {
  }
}

static int
compare (const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int
main (void)
{
  if (!regions_offload ())
    {
      fputs ("empty-region: the region ran on the host\n", stderr);
      return 1;
    }
  double times[BATCHES];
  for (int batch = -BATCHES; batch < BATCHES; batch++)
    {
      const double start = omp_get_wtime ();
      for (int i = 0; i < BATCH; i++)
        empty_region ();
      if (batch >= 0)
        times[batch] = (omp_get_wtime () - start) / BATCH;
    }
  qsort (times, BATCHES, sizeof *times, compare);
  printf ("%.0f\n", 1e9 * times[BATCHES / 2]);
}
