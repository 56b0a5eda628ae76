/* Every entry point is safe from many host threads at once, and "nowait" regions overlap.  */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-run-options "--devices=2" } */
/* { dg-skip-variants "stock" "GCC's plugin runs nowait regions one at a time, and creates its queue racily" } */
#include "scenario.h"

#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#define THREADS 8
#define ROUNDS 12
#define LARGE (3 << 17)

static int common[LARGE];

#ifdef _OPENMP
static void
use_regions (int id, int device)
{
  int blocking = id, deferred = id;
#pragma omp target device(device) map(blocking) map(to : common[0 : 16]) thread_limit(2)
  blocking += common[1] * ON_DEVICE;
#pragma omp target device(device) map(deferred) nowait thread_limit(2)
  deferred += ON_DEVICE;
#pragma omp taskwait
  CHECK (blocking == id + 1 && deferred == id + 1);
}
#else
static void
use_regions (int id, int device)
{
  const int queue = id / 4 + device;
  int values[3] = { id, id, id };
#pragma acc serial copy(values[0 : 1])
  values[0] += ON_DEVICE;
#pragma acc serial copy(values[1 : 1]) async(queue)
  values[1] += ON_DEVICE;
  acc_wait_async (queue, queue + 1);
#pragma acc serial copy(values[2 : 1]) async(queue + 1)
  values[2] += ON_DEVICE;
  acc_async_test (queue);
  acc_wait (queue + 1);
  CHECK (values[0] == id + 1 && values[1] == id + 1 && values[2] == id + 1);
}
#endif

/* All threads copy from the same pages, which only one of them at a time can pin.  */
static void
use_memory (int id)
{
  int *block = acc_malloc (sizeof common), back = 0;
  CHECK (block && acc_get_property (0, acc_device_radeon, acc_property_free_memory) > 0);
  acc_memcpy_to_device (block, common, sizeof common);
  acc_memcpy_from_device (&back, block + LARGE - 1 - id, sizeof back);
  CHECK (back == LARGE - 1 - id);
  acc_free (block);
}

static void *
use_everything (void *data)
{
  const int id = (int)(intptr_t)data, device = id % omp_get_num_devices ();
  acc_set_device_num (device, acc_device_radeon);
  for (int round = 0; round < ROUNDS; round++)
    {
      use_regions (id, device);
      use_memory (id);
    }
  return NULL;
}

static void
many_threads (void)
{
  for (int i = 0; i < LARGE; i++)
    common[i] = i;
  pthread_t threads[THREADS];
  for (intptr_t id = 0; id < THREADS; id++)
    CHECK (pthread_create (&threads[id], NULL, use_everything, (void *)id) == 0);
  for (int id = 0; id < THREADS; id++)
    CHECK (pthread_join (threads[id], NULL) == 0);
}

static void
nowait_regions_overlap (void)
{
  int flags[2] = { 0, 0 };
#pragma omp target data map(flags)
  {
    for (int side = 0; side < 2; side++)
      {
#pragma omp target nowait thread_limit(1)
        {
          __atomic_store_n (&flags[side], ON_DEVICE, __ATOMIC_SEQ_CST);
          AWAIT (&flags[1 - side]);
        }
      }
#pragma omp taskwait
  }
  CHECK (flags[0] && flags[1]);
}

static void
many_nowait_regions (void)
{
  int sum = 0;
#pragma omp target data map(sum)
  {
    for (int i = 0; i < 400; i++)
      {
#pragma omp target nowait map(sum) thread_limit(1)
        __atomic_fetch_add (&sum, i * ON_DEVICE, __ATOMIC_RELAXED);
      }
#pragma omp taskwait
  }
  CHECK (sum == 399 * 200);
}

static double
seconds (clockid_t clock)
{
  struct timespec now;
  clock_gettime (clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *
open_later (void *gate)
{
  usleep (400000);
  open_gate (gate);
  return NULL;
}

static void
long_kernel_lets_the_host_rest (void)
{
  acc_set_device_num (0, acc_device_radeon);
  int *gate = acc_malloc (sizeof *gate);
  acc_memcpy_to_device (gate, &(int){ 0 }, sizeof *gate);
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, open_later, gate) == 0);
  const double start = seconds (CLOCK_THREAD_CPUTIME_ID);
#pragma acc serial deviceptr(gate)
  AWAIT (gate);
  CHECK (seconds (CLOCK_THREAD_CPUTIME_ID) - start < 0.06 && pthread_join (thread, NULL) == 0);
}

int
main (int argc, char **argv)
{
  return RUN_SCENARIOS (argc, argv, SCENARIO (many_threads), OPENMP_ONLY (nowait_regions_overlap),
                        OPENMP_ONLY (many_nowait_regions), OPENACC_ONLY (long_kernel_lets_the_host_rest));
}
