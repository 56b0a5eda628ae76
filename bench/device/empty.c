/* Starts, offloads one region and exits.  With a count, repeats the region and prints its best mean time in
   microseconds.  */
#include "../offloads.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double
microseconds_per_region (int32_t regions)
{
  struct timespec start, end;
  clock_gettime (CLOCK_MONOTONIC, &start);
  for (int32_t i = 0; i < regions; i++)
    {
#ifdef _OPENACC
#pragma acc parallel
#else
#pragma omp target
#endif
      __asm__ volatile ("");
    }
  clock_gettime (CLOCK_MONOTONIC, &end);
  return (1e6 * (double)(end.tv_sec - start.tv_sec) + 1e-3 * (double)(end.tv_nsec - start.tv_nsec)) / regions;
}

int
main (int argc, char **argv)
{
  const bool on_device = regions_offload ();
  if (argc > 1)
    {
      double best = 1e9;
      for (long batch = strtol (argv[1], NULL, 10) / 1000; batch > 0; batch--)
        {
          const double time = microseconds_per_region (1000);
          best = time < best ? time : best;
        }
      printf ("%.1f\n", best);
    }
  return !on_device;
}
