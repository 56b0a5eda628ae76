/* A blocking copy is complete when user code resumes, and a read never returns stale bytes.  A second HSA client, as an
   MPI library would be, reads and writes the device addresses, while the plugin's own copies are made to lag.  */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-skip-variants "stock" "the layer forwards only our plugin's calls" } */
#include "layer.h"
#include "scenario.h"

#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#define LAG 10000 /* Microseconds.  */

static const struct layer *layer;

static void
foreign_copy (void *to, const void *from)
{
  int (*copy) (void *, const void *, size_t)
      = (int (*) (void *, const void *, size_t))dlsym (layer->runtime, "hsa_memory_copy");
  CHECK (copy (to, from, sizeof (int)) == 0);
}

static int
peek (const int *address)
{
  int value = -1;
  foreign_copy (&value, address);
  return value;
}

static void
check_fresh_copies (int value)
{
  int *block = omp_target_alloc (sizeof (int), 0);
  CHECK (omp_target_memcpy (block, &value, sizeof value, 0, 0, 0, omp_get_initial_device ()) == 0);
  CHECK (peek (block) == value);
  omp_target_free (block, 0);

  value++;
#pragma omp target data map(to : value)
#pragma acc data copyin(value)
  {
    CHECK (peek (acc_deviceptr (&value)) == value);
    value++;
#pragma omp target update to(value)
#pragma acc update device(value)
    CHECK (peek (acc_deviceptr (&value)) == value);
  }
}

static void
after_blocking_regions (void)
{
  check_fresh_copies (10);
#pragma omp target thread_limit(1)
  {
  }
  check_fresh_copies (20);
  int on_device = 0;
#pragma omp target map(on_device) thread_limit(1)
#pragma acc serial copy(on_device)
  on_device += ON_DEVICE;
  CHECK (on_device == 1);
  check_fresh_copies (30);
}

/* libgomp asks "can_run" again when such a region ends.  With nothing mapped, no other call follows.  */
static void
after_nowait_regions (void)
{
#pragma omp target nowait thread_limit(1)
  {
  }
#pragma omp taskwait
  check_fresh_copies (40);

  int on_device = 0;
#pragma omp target nowait map(on_device) thread_limit(1)
  on_device += ON_DEVICE;
#pragma omp taskwait
  CHECK (on_device == 1);
  check_fresh_copies (50);
}

/* The shim announces a launch, but it is queued, and so ends no blocking region.  */
static void
after_async_regions (void)
{
  int on_device = 0;
#pragma acc serial copy(on_device) async(1)
  on_device += ON_DEVICE;
  check_fresh_copies (60);
  acc_wait (1);
  CHECK (on_device == 1);
}

static void
reads_see_foreign_writes (void)
{
  static int kept[2];
#pragma omp target data map(kept)
#pragma acc data copy(kept)
  for (int round = 1; round <= 3; round++)
    {
      int first = 0, second = 0;
#pragma omp target map(first, second) thread_limit(1)
#pragma acc serial copy(first, second)
      first = second = kept[0] = kept[1] = ON_DEVICE;
      CHECK (first == 1 && second == 1);
      for (int i = 0; i < 2; i++)
        {
          foreign_copy (acc_deviceptr (&kept[i]), &(int){ 100 * round });
#pragma omp target update from(kept[i : 1])
#pragma acc update self(kept[i : 1])
          CHECK (kept[i] == 100 * round);
        }
    }
}

static int shared[2];
static int *gate;

/* Take a reference to data that another thread's region has just mapped, use it, and let that region end.  */
static void *
borrow (void *unused)
{
  while (!omp_target_is_present (shared, 0))
    usleep (100);
#pragma omp target enter data map(to : shared)
#pragma acc enter data copyin(shared)
  /* This copy does not lag, so it would overtake the other thread's write.  */
  usleep (LAG / 5);
  layer->delay_copies (0);
  shared[0] = 0;
#pragma omp target update from(shared)
#pragma acc update self(shared)
  CHECK (shared[0] == 7);
  layer->delay_copies (LAG);
#pragma omp target thread_limit(1)
#pragma acc serial present(shared)
  shared[0] += ON_DEVICE;
  open_gate (gate);
  return unused;
}

/* The region's block then outlives the region, and nothing tells the plugin that user code has resumed.  */
static void
block_shared_with_another_thread (void)
{
  int *flag = gate = acc_malloc (sizeof *gate);
  for (int round = 0; round < 2; round++)
    {
      acc_memcpy_to_device (gate, &(int){ 0 }, sizeof *gate);
      shared[0] = 7;
      int before = 0, after = 0;
      pthread_t thread;
      CHECK (pthread_create (&thread, NULL, borrow, NULL) == 0);
#pragma omp target map(before) map(shared) map(after) is_device_ptr(flag) thread_limit(1)
#pragma acc serial copy(before) copy(shared) copy(after) deviceptr(flag)
      {
        AWAIT (flag);
        before = after = shared[0];
      }
      CHECK (pthread_join (thread, NULL) == 0 && before == 8 && after == 8);
      for (int i = 0; i < 2; i++)
        {
          foreign_copy ((int *)acc_deviceptr (shared) + i, &(int){ 20 + i });
#pragma omp target update from(shared[i : 1])
#pragma acc update self(shared[i : 1])
          CHECK (shared[i] == 20 + i);
        }
#pragma omp target exit data map(delete : shared)
#pragma acc exit data delete (shared)
    }
}

/* A kernel waits for every write that was left in flight for it, however many and large they are.  */
static void
many_writes (void)
{
  enum
  {
    SIZE = 10000
  };
  static int a[SIZE], b[SIZE], c[SIZE], d[SIZE], e[SIZE], f[SIZE], g[SIZE], h[SIZE], i[SIZE], large[100 * SIZE];
  a[9] = b[9] = c[9] = d[9] = e[9] = f[9] = g[9] = h[9] = i[9] = large[9] = 3;
  int sum = 1;
#pragma omp target map(to : a, b, c, d, e, f, g, h, i, large) map(sum) thread_limit(1)
#pragma acc serial copyin(a, b, c, d, e, f, g, h, i, large) copy(sum)
  sum += ON_DEVICE * (a[9] + b[9] + c[9] + d[9] + e[9] + f[9] + g[9] + h[9] + i[9] + large[9]);
  CHECK (sum == 31);
}

int
main (int argc, char **argv)
{
  layer = layer_insert ();
  acc_init (acc_device_radeon);
  layer->delay_copies (LAG);
  return RUN_SCENARIOS (argc, argv, SCENARIO (after_blocking_regions), OPENMP_ONLY (after_nowait_regions),
                        OPENACC_ONLY (after_async_regions), SCENARIO (reads_see_foreign_writes),
                        SCENARIO (block_shared_with_another_thread), SCENARIO (many_writes));
}
