/* bench.h - The frame of a device benchmark.  A program gives prepare and run; its directives have "if (offload)", so
   one process times the device against host fallback and compares their results.

   Usage: PROGRAM small|large [once].  Prints the device's and the host's best time in milliseconds; with HOST_ONLY
   defined, just the host's.  With "once", the device runs it only once.  */
#pragma once
#include "../offloads.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef TOLERANCE
#define TOLERANCE 1e-9
#endif

/* Allocate and fill the arrays, and pass them to to_device or result_array.  */
static void prepare (bool large);
/* Must give the same result each time.  */
static void run (bool offload);

static double *result;
static size_t result_count;

static inline double
noise (uint64_t seed)
{
  seed = (seed + 1) * 0x9e3779b97f4a7c15;
  return (double)((seed ^ seed >> 29) * 0xbf58476d1ce4e5b9 >> 11) * 0x1p-53;
}

static inline void *
to_device (void *array, size_t bytes)
{
  char *data = array;
#pragma omp target enter data map(to : data[ : bytes])
#pragma acc enter data copyin(data[ : bytes])
  return data;
}

static inline double *
random_array (size_t count)
{
  static uint64_t seed;
  double *array = malloc (count * sizeof *array);
  for (size_t i = 0; i < count; i++)
    array[i] = noise (seed++);
  return to_device (array, count * sizeof *array);
}

static inline double *
result_array (size_t count)
{
  result_count = count;
  return result = to_device (calloc (count, sizeof *result), count * sizeof *result);
}

static double
seconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double
best_time (bool offload, int32_t least_runs, double duration)
{
  double best = INFINITY;
  const double end = seconds () + duration;
  for (int32_t runs = 0; runs < least_runs || seconds () < end; runs++)
    {
      const double start = seconds ();
      run (offload);
      best = fmin (best, seconds () - start);
    }
  return best;
}

static bool
results_agree (void)
{
  double *expected = memcpy (malloc (result_count * sizeof *result), result, result_count * sizeof *result);
  double *data = result;
#pragma omp target update from(data[ : result_count])
#pragma acc update self(data[ : result_count])
  size_t i = 0;
  while (i < result_count && fabs (data[i] - expected[i]) <= TOLERANCE * (1 + fabs (expected[i])))
    i++;
  if (i < result_count)
    fprintf (stderr, "element %zu is %.17g on the device and %.17g on the host\n", i, data[i], expected[i]);
  free (expected);
  return i == result_count;
}

int
main (int argc, char **argv)
{
  prepare (argc > 1 && strcmp (argv[1], "large") == 0);
  const double host = best_time (false, 3, 0.25);
#ifdef HOST_ONLY
  printf ("%.4f\n", 1e3 * host);
  return 0;
#endif
  if (!regions_offload ())
    {
      fprintf (stderr, "%s: regions run on the host\n", argv[0]);
      return 2;
    }
  printf ("%.4f %.4f\n", 1e3 * (argc > 2 ? best_time (true, 1, 0) : best_time (true, 3, 0.75)), 1e3 * host);
  return !results_agree ();
}
