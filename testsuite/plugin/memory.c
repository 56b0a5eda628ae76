/* Allocation and copies at their limits.  A failure is reported as one, and the device stays usable.  */
/* { dg-do run } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-set-target-env-var SOFTGCN_MEMORY "512M" } */
/* { dg-set-target-env-var GCN_CACHE_SIZE "64M" } */
/* { dg-skip-variants "stock gpu" "GCC's plugin reports success after a failed copy; a GPU is too large to fill" } */
/* { dg-output "out of memory: no room for.*cannot start a copy.*failed to copy 8 bytes.*at offset 4 of a block of 8" }
 */
#include "layer.h"
#include "scenario.h"

#include <omp.h>
#include <sys/mman.h>

#define MEBIBYTE ((size_t)1 << 20)

static const struct layer *layer;
static int host;

static size_t
available (void)
{
  return acc_get_property (0, acc_device_radeon, acc_property_free_memory);
}

static void
properties (void)
{
  const size_t total = acc_get_property (0, acc_device_radeon, acc_property_memory), before = available ();
  CHECK (total == 512 * MEBIBYTE && before > total / 2 && before < total);
  void *block = acc_malloc (32 * MEBIBYTE);
  CHECK (available () == before - 32 * MEBIBYTE);
  acc_free (block);
  CHECK (available () == before);
  CHECK (strncmp (acc_get_property_string (0, acc_device_radeon, acc_property_name), "gfx", 3) == 0);
  CHECK (strcmp (acc_get_property_string (0, acc_device_radeon, acc_property_vendor), "AMD") == 0);
  CHECK (strstr (acc_get_property_string (0, acc_device_radeon, acc_property_driver), "HSA Runtime"));
}

static uint64_t
blocks_held (void)
{
  return layer->calls ("amd_memory_pool_allocate") - layer->calls ("amd_memory_pool_free");
}

static void
cache_is_bounded (void)
{
  const uint64_t before = blocks_held ();
  for (size_t size = 8 * MEBIBYTE; size < 200 * MEBIBYTE; size += size / 4)
    omp_target_free (omp_target_alloc (size, 0), 0);
  CHECK (blocks_held () <= before + 2);
  for (size_t size = 1; size <= 2500; size++)
    omp_target_free (omp_target_alloc (size, 0), 0);
  CHECK (blocks_held () <= before + 1024);
}

static void
cache_gives_way (void)
{
  omp_target_free (omp_target_alloc (60 * MEBIBYTE, 0), 0);
  void *rest = omp_target_alloc (available () - 20 * MEBIBYTE, 0);
  CHECK (rest && !omp_target_alloc (60 * MEBIBYTE, 0) && !omp_target_alloc (SIZE_MAX, 0));
  omp_target_free (rest, 0);
}

static void
failed_copies (void)
{
  char bytes[8] = "1234567", *block = omp_target_alloc (sizeof bytes, 0);
  layer->refuse ("amd_memory_async_copy", 0, 1);
  CHECK (omp_target_memcpy (block, bytes, sizeof bytes, 0, 0, 0, host) != 0);
  layer->spoil_copy ();
  CHECK (omp_target_memcpy (bytes, block, sizeof bytes, 0, 0, host, 0) != 0 && strcmp (bytes, "1234567") == 0);
  CHECK (omp_target_memcpy (block, bytes, sizeof bytes, 4, 0, 0, host) != 0);
  CHECK (omp_target_memcpy (block, bytes, 0, 0, 0, 0, host) == 0);
  omp_target_free (block, 0);
}

static void
round_trip (const unsigned char *source, size_t size)
{
  unsigned char *first = omp_target_alloc (size + 1, 0), *second = omp_target_alloc (size, 0);
  unsigned char *back = calloc (size + 2, 1), last = 0;
  CHECK (omp_target_memcpy (first, source, size, 1, 0, 0, host) == 0);
  CHECK (omp_target_memcpy (second, first, size, 0, 1, 0, 0) == 0);
  CHECK (omp_target_memcpy (back, second, size, 1, 0, host, 0) == 0);
  CHECK (back[0] == 0 && memcmp (back + 1, source, size) == 0 && back[size + 1] == 0);

  memset (back, 0, size);
  acc_memcpy_to_device_async (second, (void *)(source + 1), size, 1);
#pragma acc serial deviceptr(second) copyout(last) async(1)
  last = (unsigned char)(second[size - 1] * ON_DEVICE);
  acc_memcpy_from_device_async (back, second, size, 1);
  acc_wait (1);
  CHECK (memcmp (back, source + 1, size) == 0 && last == source[size]);
  omp_target_free (first, 0);
  omp_target_free (second, 0);
  free (back);
}

/* Around each size at which the way of copying changes; pinned, unpinnable, and read-only.  */
static void
all_sizes (void)
{
  const size_t largest = 4 * MEBIBYTE, length = largest + 4096;
  unsigned char *source = mmap (NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK (source != MAP_FAILED);
  for (size_t i = 0; i < length; i++)
    source[i] = (unsigned char)(1 + i % 251);
  for (size_t size = 4; size <= largest; size *= 2)
    for (size_t around = size - 1; around <= size + 1; around++)
      round_trip (source + 3, around);
  CHECK (layer->calls ("amd_memory_lock") > 0);
  CHECK (layer->calls ("amd_memory_lock") == layer->calls ("amd_memory_unlock"));

  layer->refuse ("amd_memory_lock", 0, 4);
  round_trip (source, largest + 5);
  CHECK (mprotect (source, length, PROT_READ) == 0);
  round_trip (source, largest + 5);
}

/* From GCC 13 on, each of these regions needs 16 MiB of stacks.  */
static void
queued_regions_leave_room (void)
{
  int count = 0;
  const size_t before = available ();
  int *gate = close_gate (0);
#pragma acc data copy(count)
  {
    for (int i = 0; i < 60; i++)
      {
        const int queue = i < 40 ? 0 : i;
        acc_wait_async (0, queue);
#pragma acc parallel num_gangs(512) num_workers(1) async(queue)
        __atomic_fetch_add (&count, ON_DEVICE, __ATOMIC_RELAXED);
        CHECK (before - available () < (i < 40 ? 20 : 100) * MEBIBYTE);
      }
    open_gate (gate);
#pragma acc wait
  }
  CHECK (count == 60 * 512);
}

/* libgomp allocates for each region as it is queued, and together these need more than the device has.  */
static void
queued_regions_wait_for_memory (void)
{
  int count = 0;
  char *array = malloc (100 * MEBIBYTE);
  layer->delay_copies (200);
#pragma acc data copy(count)
  {
    for (size_t i = 0; i < 200; i++)
      {
        /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the directive reads it.  */
        const size_t size = i < 190 ? 4 * MEBIBYTE : 100 * MEBIBYTE - i;
#pragma acc serial create(array[0 : size]) async(1)
        count += array[0] = ON_DEVICE; /* Not SIZE, which libgomp 14 would upload only when the turn has come.  */
#pragma acc update self(count) async(1)
      }
#pragma acc wait
  }
  layer->delay_copies (0);
  CHECK (count == 200);
  free (array);
}

static void
queues_may_be_scarce (void)
{
  int values[3] = { 0 };
  int *gate = close_gate (0);
  layer->refuse ("queue_create", 0, 100);
#pragma acc data copy(values)
  {
    for (int queue = 0; queue < 3; queue++)
      {
#pragma acc serial async(queue)
        values[queue] = ON_DEVICE;
      }
    open_gate (gate);
#pragma acc wait
  }
  CHECK (values[0] && values[1] && values[2]);
}

int
main (int argc, char **argv)
{
  layer = layer_insert ();
  acc_init (acc_device_radeon);
  host = omp_get_initial_device ();
  return RUN_SCENARIOS (argc, argv, SCENARIO (properties), SCENARIO (cache_is_bounded), SCENARIO (cache_gives_way),
                        SCENARIO (failed_copies), SCENARIO (all_sizes), SCENARIO (queues_may_be_scarce),
                        SCENARIO (queued_regions_leave_room), SCENARIO (queued_regions_wait_for_memory));
}
