/* In steady state, each kind of region and copy stays within its number of host waits, and makes the runtime neither
   allocate, pin nor create anything.  Under ROCr on the software device, the driver's own count must stand still too.
 */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-skip-variants "stock" "the counts are our plugin's" } */
#include "layer.h"
#include "scenario.h"

#include <inttypes.h>
#include <omp.h>

#define N 1000
#define ROUNDS 5

static const struct layer *layer;
static double a[N], b[N], c[N];
static double *x = a, *y = b, *z = c;
static int length = N;
static void *device_word;

static void
empty (void)
{
#pragma omp target
  {
  }
}

static void
present (void)
{
#pragma omp target teams distribute num_teams(2) thread_limit(1) map(x[0 : length], y[0 : length], z[0 : length])
  for (int i = 0; i < length; i++)
    x[i] = y[i] + z[i] + ON_DEVICE;
}

static void
reduction (void)
{
  double sum = 0;
#pragma omp target teams distribute num_teams(2) thread_limit(1) reduction(+ : sum) map(sum)
#pragma acc parallel loop num_gangs(2) num_workers(1) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += c[i] + ON_DEVICE;
  CHECK (sum == N);
}

static void
tofrom (void)
{
  double u[N] = { 1 }, v[N] = { 2 }, w[N] = { 3 };
#pragma omp target map(u, v, w) thread_limit(1)
#pragma acc serial copy(u, v, w)
  for (int i = 0; i < N; i++)
    {
      u[i] += ON_DEVICE;
      v[i] += u[i];
      w[i] += v[i];
    }
  CHECK (u[0] == 2 && v[0] == 4 && w[0] == 7 && w[N - 1] == 1);
}

static void
queue_region (int queue)
{
  double *p = x, *q = y, *r = z;
  const int n = length;
#pragma acc parallel loop num_gangs(2) num_workers(1) present(p[0 : n], q[0 : n], r[0 : n]) async(queue)
  for (int i = 0; i < n; i++)
    q[i] += p[i] + r[i] + ON_DEVICE;
}

static void
openacc (void)
{
  queue_region (acc_async_sync);
}

static void
hundred_async (void)
{
  for (int i = 0; i < 100; i++)
    queue_region (1);
#pragma acc wait(1)
}

static void
upload (void)
{
  CHECK (omp_target_memcpy (device_word, &(uint64_t){ 42 }, 8, 0, 0, 0, omp_get_initial_device ()) == 0);
}

static void
download (void)
{
  uint64_t word = 0;
  CHECK (omp_target_memcpy (&word, device_word, 8, 0, 0, omp_get_initial_device (), 0) == 0 && word == 42);
}

static void
allocate (void)
{
  void *block = omp_target_alloc ((size_t)64 << 20, 0);
  CHECK (block);
  omp_target_free (block, 0);
}

static uint64_t
costly_calls (void)
{
  static const char *const names[] = { "amd_memory_pool_allocate", "amd_memory_pool_free", "amd_agents_allow_access",
                                       "amd_memory_lock",          "signal_create",        "queue_create" };
  uint64_t sum = 0;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    sum += layer->calls (names[i]);
  return sum;
}

static uint64_t
driver_calls (void)
{
  void *driver = dlopen ("libhsakmt.so.1", RTLD_NOLOAD | RTLD_LAZY);
  uint64_t (*count) (const char *) = driver ? (uint64_t (*) (const char *))dlsym (driver, "softgcn_count") : NULL;
  return count ? count ("driver calls") : 0;
}

/* How many async regions are in flight at once depends on timing, so reach the most there can be.  */
static void
fill_the_queue (void)
{
#ifdef _OPENACC
  int *gate = close_gate (1);
  for (int i = 0; i < 100; i++)
    queue_region (1);
  open_gate (gate);
  acc_wait (1);
#endif
}

int
main (int argc, char **argv)
{
  /* Only the shim can tell the plugin that an OpenACC launch follows.  */
  const bool hinted = argc > 1 && strcmp (argv[1], "hinted") == 0;
  const struct
  {
    struct scenario scenario;
    uint64_t waits;
  } rows[] = {
    { OPENMP_ONLY (empty), 1 },
    { OPENMP_ONLY (present), 1 },
    { OPENMP_ONLY (reduction), 2 },
    { OPENMP_ONLY (tofrom), 2 },
    { OPENACC_ONLY (openacc), hinted ? 1 : 2 },
    { OPENACC_ONLY (reduction), hinted ? 2 : 3 },
    { OPENACC_ONLY (tofrom), hinted ? 2 : 5 },
    { OPENACC_ONLY (hundred_async), 2 },
    { SCENARIO (upload), 1 },
    { SCENARIO (download), 1 },
    { SCENARIO (allocate), 0 },
  };
  layer = layer_insert ();
  acc_init (acc_device_radeon);
  device_word = omp_target_alloc (8, 0);
#pragma omp target enter data map(to : a, b, c)
#pragma acc enter data copyin(a, b, c)
  fill_the_queue ();

  bool passed = true;
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    {
      if (!rows[i].scenario.name[0])
        continue;
      rows[i].scenario.run ();
      const uint64_t waits = layer->waits (), costly = costly_calls (), driver = driver_calls ();
      for (int round = 0; round < ROUNDS; round++)
        rows[i].scenario.run ();
      printf ("%-14s %.1f driver calls, %.1f costly HSA calls, %.1f host waits\n", rows[i].scenario.name,
              (double)(driver_calls () - driver) / ROUNDS, (double)(costly_calls () - costly) / ROUNDS,
              (double)(layer->waits () - waits) / ROUNDS);
      passed &= driver_calls () == driver && costly_calls () == costly
                && layer->waits () - waits <= rows[i].waits * ROUNDS;
    }
#ifdef _OPENACC
#pragma acc update self(b)
  CHECK (b[N - 1] == 100 + (1 + ROUNDS) * 101);
#endif
  CHECK (passed && layer->waits () > 0);
}
