/* Print the median time of an empty region, in nanoseconds, after a warm-up.  */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENACC
#include <openacc.h>
#endif

enum
{
  BATCHES = 61,
  BATCH = 50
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
offloads (void)
{
  int on_device = 0;
#ifdef _OPENACC
#pragma acc serial copyout(on_device)
  on_device = acc_on_device (acc_device_radeon);
#else
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device ();
#endif
  return on_device;
}

static int
compare (const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int
main (void)
{
  if (!offloads ())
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
