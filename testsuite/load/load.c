/* load.c - Many launches, threads, queues and mappings, and a large array, with every result checked.
   Usage: load CASE SIZE  */
#include "../plugin/scenario.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#define THREADS 16
#define DEVICES 4
#define ROUNDS_PER_QUEUE 200
#define BATCH 1000
#define MIXED(value, step) ((3 * (value) + (step)) % 1000003)

/* Each result depends on the order of all that came before.  */
static void
launches (long count)
{
  long value = 0, expected = 0;
  for (long i = 0; i < count; i++)
    {
#pragma omp target map(value) thread_limit(1)
#pragma acc serial copy(value) firstprivate(i)
      value = MIXED (value, i) * ON_DEVICE;
      expected = MIXED (expected, i);
    }
  CHECK (value == expected);
}

/* OpenACC's regions are all queued at once.  libgomp keeps each "nowait" region until a "taskwait", so those come in
   batches.  */
static void
queued (long count)
{
  long sum = 0;
#pragma omp target data map(sum)
#pragma acc data copy(sum)
  {
    for (long i = 1; i <= count; i++)
      {
#pragma omp target map(sum) thread_limit(1) nowait
#pragma acc serial present(sum) firstprivate(i) async(1)
        __atomic_fetch_add (&sum, i * ON_DEVICE, __ATOMIC_RELAXED);
        if (i % BATCH == 0 || i == count)
          {
#pragma omp taskwait
          }
      }
#pragma acc wait(1)
  }
  CHECK (sum == count * (count + 1) / 2);
}

static long launches_per_thread;

static void *
use_device (void *number)
{
#ifdef _OPENMP
  omp_set_default_device ((int)(intptr_t)number);
  int reached = -1;
#pragma omp target map(reached) thread_limit(1)
  reached = omp_get_device_num ();
  CHECK (reached == (intptr_t)number);
#else
  acc_set_device_num ((int)(intptr_t)number, acc_device_radeon);
#endif
  launches (launches_per_thread / 2);
  queued (launches_per_thread / 2);
  return NULL;
}

static void
threads (long count)
{
  pthread_t all[THREADS];
  CHECK (omp_get_num_devices () == DEVICES);
  launches_per_thread = count / THREADS;
  for (intptr_t i = 0; i < THREADS; i++)
    CHECK (pthread_create (&all[i], NULL, use_device, (void *)(i % DEVICES)) == 0);
  for (int i = 0; i < THREADS; i++)
    CHECK (pthread_join (all[i], NULL) == 0);
}

/* Each queue works on a cell of its own and reports to the host.  Now and then it takes in its neighbour's.  */
static void
queues (long count)
{
  long *cells = calloc (2 * (size_t)count, sizeof *cells), *expected = cells + count;
  CHECK (cells);
#pragma acc data copyin(cells[0 : count])
  {
    for (long round = 0; round < ROUNDS_PER_QUEUE; round++)
      for (int queue = 0; queue < count; queue++)
        {
          const int other = (queue + round) % 16 == 0 ? (int)((queue + 1) % count) : queue;
          acc_wait_async (other, queue);
#pragma acc serial present(cells[0 : count]) firstprivate(queue, other, round) async(queue)
          cells[queue] = MIXED (cells[other], round + queue) * ON_DEVICE;
          acc_wait_async (queue, other);
#pragma acc update self(cells[queue : 1]) async(queue)
          expected[queue] = MIXED (expected[other], round + queue);
        }
#pragma acc wait
  }
  CHECK (memcmp (cells, expected, (size_t)count * sizeof *cells) == 0);
  free (cells);
}

/* All are mapped at once, and sizes vary.  Each is then updated both ways, used by a region, and unmapped.  */
static void
mappings (long count)
{
  long (*arrays)[16] = calloc ((size_t)count, sizeof *arrays);
  CHECK (arrays);
  for (long i = 0; i < count; i++)
    {
      long *array = arrays[i];
      array[0] = i;
#pragma omp target enter data map(to : array[0 : 2 + i % 13])
#pragma acc enter data copyin(array[0 : 2 + i % 13])
    }
  for (long i = 0; i < count; i++)
    {
      long *array = arrays[i];
      array[0] = -1;
      array[1] = 1;
#pragma omp target update from(array[0 : 1])
#pragma omp target update to(array[1 : 1])
#pragma acc update self(array[0 : 1]) async(1)
#pragma acc update device(array[1 : 1]) async(1)
    }
#pragma acc wait
  for (long step = 0; step < count; step++)
    {
      const long i = step * 7919 % count;
      long *array = arrays[i];
      CHECK (array[0] == i);
#pragma omp target map(alloc : array[0 : 2]) thread_limit(1)
#pragma acc serial present(array[0 : 2])
      array[1] += array[0] * ON_DEVICE + ON_DEVICE;
#pragma omp target exit data map(from : array[0 : 2 + i % 13])
#pragma acc exit data copyout(array[0 : 2 + i % 13])
      CHECK (array[1] == i + 2);
    }
  free (arrays);
}

static void
large_array (long mebibytes)
{
  const long count = mebibytes << 17;
  long *values = malloc ((size_t)count * sizeof *values);
  CHECK (values);
  for (long i = 0; i < count; i++)
    values[i] = i;
  int on_device = 0;
#pragma omp target data map(values[0 : count])
#pragma acc data copy(values[0 : count])
  {
#pragma omp target teams distribute parallel for simd map(alloc : values[0 : count])
#pragma acc parallel loop present(values[0 : count])
    for (long i = 0; i < count; i++)
      values[i] += values[i] + 1;
#pragma omp target map(on_device, values[count - 1 : 1]) thread_limit(1)
#pragma acc serial copy(on_device) present(values[count - 1 : 1])
    on_device = ON_DEVICE && values[count - 1] == 2 * count - 1;
  }
  CHECK (on_device);
  for (long i = 0; i < count; i++)
    CHECK (values[i] == 2 * i + 1);
  free (values);
}

static void
idle (long milliseconds)
{
  usleep (1000 * (useconds_t)milliseconds);
}

static struct rusage
usage (void)
{
  struct rusage now;
  CHECK (getrusage (RUSAGE_SELF, &now) == 0);
  return now;
}

static double
seconds_in (struct timeval start, struct timeval end)
{
  return (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_usec - start.tv_usec);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (long size);
  } cases[] = { { "launches", launches }, { "queued", queued },     { "threads", threads }, { "queues", queues },
                { "mappings", mappings }, { "array", large_array }, { "idle", idle } };
  size_t chosen = 0;
  CHECK (argc == 3);
  while (strcmp (cases[chosen].name, argv[1]) != 0)
    CHECK (++chosen < sizeof cases / sizeof *cases);

  /* Start the device and its threads, and let those that linger settle.  */
  launches (1);
  queued (1);
  if (cases[chosen].run == idle)
    idle (500);

  const struct rusage before = usage ();
  const double start = omp_get_wtime ();
  cases[chosen].run (strtol (argv[2], NULL, 10));
  const struct rusage after = usage ();
  printf ("seconds %f cpu %f sleeps %ld peak %ld\n", omp_get_wtime () - start,
          seconds_in (before.ru_utime, after.ru_utime) + seconds_in (before.ru_stime, after.ru_stime),
          after.ru_nvcsw - before.ru_nvcsw, after.ru_maxrss / 1024);
}
