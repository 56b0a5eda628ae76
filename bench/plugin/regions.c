/* regions.c - Time regions, copies and allocations as a program sees them.  It is built for OpenMP and for OpenACC, and
   prints a line "CASE<tab>MICROSECONDS" for each case whose name starts with the argument.  The regions do little work
   and leave their sizes to the plugin, so the time is that of getting to the device and back.  */
#include <err.h>
#include <omp.h>
#include <openacc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHORT 16
#define LONG 1024
#define QUEUED 100
#define PER_THREAD 25
#define MAX_THREADS 8
#define LARGEST_COPY ((size_t)256 << 20)
#define WARM_SECONDS 0.05
#define BATCH_SECONDS 0.02
#define BATCHES 5

static double *a, *b, *c;
static char *host_bytes, *device_bytes;
static const char *selection = "";

static void
empty (size_t unused)
{
  (void)unused;
#pragma omp target
#pragma acc parallel
  {
  }
}

static void
present (size_t n)
{
  double *x = a, *y = b, *z = c;
#pragma omp target teams distribute parallel for map(x[0 : n], y[0 : n], z[0 : n])
#pragma acc parallel loop present(x[0 : n], y[0 : n], z[0 : n])
  for (size_t i = 0; i < n; i++)
    x[i] = y[i] + z[i];
}

static void
reduction (size_t n)
{
  double *y = b, sum = 0;
#pragma omp target teams distribute parallel for map(y[0 : n]) reduction(+ : sum)
#pragma acc parallel loop present(y[0 : n]) reduction(+ : sum)
  for (size_t i = 0; i < n; i++)
    sum += y[i];
  if (sum != (double)n)
    errx (EXIT_FAILURE, "wrong sum");
}

static void
tofrom (size_t n)
{
  static double x[LONG], y[LONG], z[LONG];
  const double before = x[n - 1];
#pragma omp target teams distribute parallel for map(x, y, z)
#pragma acc parallel loop copy(x, y, z)
  for (size_t i = 0; i < n; i++)
    x[i] += y[i] + z[i] + 1;
  if (x[n - 1] != before + 1)
    errx (EXIT_FAILURE, "wrong array");
}

/* N must outlive the wait, as GCC's plugin reads it only when each region's turn comes.  */
static void
queued (size_t n)
{
  double *x = a, *y = b, *z = c;
  for (int region = 0; region < QUEUED; region++)
    {
#pragma omp target teams distribute parallel for map(x[0 : n], y[0 : n], z[0 : n]) nowait
#pragma acc parallel loop present(x[0 : n], y[0 : n], z[0 : n]) async(1)
      for (size_t i = 0; i < n; i++)
        x[i] = y[i] + z[i];
    }
#pragma omp taskwait
#pragma acc wait
}

static void *
launch_many (void *unused)
{
  for (int region = 0; region < PER_THREAD; region++)
    present (SHORT);
  return unused;
}

static void
threads (size_t count)
{
  pthread_t all[MAX_THREADS];
  for (size_t i = 0; i < count; i++)
    if (pthread_create (&all[i], NULL, launch_many, NULL) != 0)
      errx (EXIT_FAILURE, "cannot start a thread");
  for (size_t i = 0; i < count; i++)
    pthread_join (all[i], NULL);
}

#ifdef _OPENMP
#define ON_DEVICE (!omp_is_initial_device ())
#define ALLOCATE(size) omp_target_alloc (size, omp_get_default_device ())
#define FREE(block) omp_target_free (block, omp_get_default_device ())
#else
#define ON_DEVICE acc_on_device (acc_device_radeon)
#define ALLOCATE(size) acc_malloc (size)
#define FREE(block) acc_free (block)
#endif

static void
allocate (size_t size)
{
  FREE (ALLOCATE (size));
}

static void
upload (size_t size)
{
#ifdef _OPENMP
  omp_target_memcpy (device_bytes, host_bytes, size, 0, 0, omp_get_default_device (), omp_get_initial_device ());
#else
  acc_memcpy_to_device (device_bytes, host_bytes, size);
#endif
}

static void
download (size_t size)
{
#ifdef _OPENMP
  omp_target_memcpy (host_bytes, device_bytes, size, 0, 0, omp_get_initial_device (), omp_get_default_device ());
#else
  acc_memcpy_from_device (host_bytes, device_bytes, size);
#endif
}

/* Seconds for each call, over at least DURATION.  */
static double
repeat (void (*operation) (size_t), size_t argument, double duration)
{
  const double start = omp_get_wtime ();
  double elapsed = 0;
  long calls = 0;
  for (long burst = 1; elapsed < duration; burst += burst / 4 + 1)
    {
      for (long i = 0; i < burst; i++)
        operation (argument);
      calls += burst;
      elapsed = omp_get_wtime () - start;
    }
  return elapsed / (double)calls;
}

static int
compare (const void *left, const void *right)
{
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* Print the median time for each of the SHARES regions or copies in one call of OPERATION.  */
static void
measure (const char *name, void (*operation) (size_t), size_t argument, size_t shares, double warm_up)
{
  if (strncmp (name, selection, strlen (selection)) != 0)
    return;
  double times[BATCHES];
  repeat (operation, argument, warm_up);
  for (int i = 0; i < BATCHES; i++)
    times[i] = repeat (operation, argument, BATCH_SECONDS);
  qsort (times, BATCHES, sizeof *times, compare);
  printf ("%s\t%.3f\n", name, 1e6 * times[BATCHES / 2] / (double)shares);
}

static void
measure_regions (void)
{
  /* Long enough for clocks to rise, or for a software device to compile the kernel.  */
  const double warm_up = 6 * WARM_SECONDS;
  a = calloc (3 * SHORT, sizeof *a);
  if (!a)
    err (EXIT_FAILURE, "calloc");
  b = a + SHORT;
  c = b + SHORT;
  for (int i = 0; i < SHORT; i++)
    b[i] = 1;
#pragma omp target enter data map(to : a[0 : SHORT], b[0 : SHORT], c[0 : SHORT])
#pragma acc enter data copyin(a[0 : SHORT], b[0 : SHORT], c[0 : SHORT])
  measure ("region, empty", empty, 0, 1, warm_up);
  measure ("region, 3 arrays present", present, SHORT, 1, warm_up);
  measure ("region, present and a reduction", reduction, SHORT, 1, warm_up);
  measure ("region, 3 arrays of 8 KiB tofrom", tofrom, LONG, 1, warm_up);
  measure ("region, 100 queued and one wait", queued, SHORT, QUEUED, warm_up);
  for (size_t count = 1; count <= MAX_THREADS; count *= 2)
    {
      char name[64];
      snprintf (name, sizeof name, "threads, %zu", count);
      measure (name, threads, count, count * PER_THREAD, WARM_SECONDS);
    }
}

static void
measure_memory (void)
{
  static const struct
  {
    size_t bytes;
    const char *name;
  } sizes[] = { { 8, "8 B" },         { 4 << 10, "4 KiB" },   { 64 << 10, "64 KiB" },     { 256 << 10, "256 KiB" },
                { 2 << 20, "2 MiB" }, { 16 << 20, "16 MiB" }, { LARGEST_COPY, "256 MiB" } };
  measure ("allocate and free 64 MiB", allocate, (size_t)64 << 20, 1, WARM_SECONDS);
  host_bytes = malloc (LARGEST_COPY);
  device_bytes = ALLOCATE (LARGEST_COPY);
  if (!host_bytes || !device_bytes)
    errx (EXIT_FAILURE, "out of memory");
  if (strncmp ("copy", selection, strnlen (selection, strlen ("copy"))) == 0)
    memset (host_bytes, 1, LARGEST_COPY);
  for (int back = 0; back < 2; back++)
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
      {
        char name[64];
        snprintf (name, sizeof name, "copy %s device, %s", back ? "from" : "to", sizes[i].name);
        measure (name, back ? download : upload, sizes[i].bytes, 1, BATCH_SECONDS);
      }
}

int
main (int argc, char **argv)
{
  int on_device = 0;
#pragma omp target map(from : on_device)
#pragma acc serial copyout(on_device)
  on_device = ON_DEVICE;
  if (!on_device)
    errx (EXIT_FAILURE, "the regions run on the host");
  if (argc > 1)
    selection = argv[1];
  if (strcmp (selection, "start-up") != 0)
    {
      measure_regions ();
      measure_memory ();
    }
}
