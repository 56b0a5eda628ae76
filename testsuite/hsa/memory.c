/* memory.c - Pools, access, locking and copies.  */
#include "testsuite/hsa/client.h"

#include <sys/mman.h>

enum
{
  MIB = 1 << 20
};

static hsa_amd_pointer_info_t
info_of (const void *pointer)
{
  hsa_amd_pointer_info_t info = { .size = sizeof info };
  OK (hsa_amd_pointer_info (pointer, &info, NULL, NULL, NULL));
  return info;
}

static hsa_status_t
allocate_if_coarse (hsa_region_t region, void *block)
{
  uint32_t flags;
  OK (hsa_region_get_info (region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
  if (!(flags & HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED))
    return HSA_STATUS_SUCCESS;
  OK (hsa_memory_allocate (region, 64, block));
  return HSA_STATUS_INFO_BREAK;
}

CASE (regions_hide_later_gpus)
{
  void *first = NULL, *second = NULL;
  hsa_agent_iterate_regions (gpus[0], allocate_if_coarse, &first);
  hsa_agent_iterate_regions (gpus[1], allocate_if_coarse, &second);
  CHECK (info_of (first).agentOwner.handle == gpus[0].handle);
  CHECK (info_of (second).agentOwner.handle == cpu.handle);
  CHECK (info_of (allocate (gpus[1], 64)).agentOwner.handle == gpus[1].handle);
}

CASE (host_pool_needs_access)
{
  void *host = allocate (cpu, 64);
  expect_fault (host);
  hsa_memory_copy (allocate (gpus[0], 64), host, 64);
}

CASE (access_list_is_replaced)
{
  void *host = allocate_shared (4096), *device = allocate (gpus[0], 64);
  copy_and_wait (device, gpus[0], host, cpu, 64);
  FAILS (hsa_amd_agents_allow_access (1, &gpus[1], NULL, (char *)host + 8));
  OK (hsa_amd_agents_allow_access (1, &gpus[1], NULL, host));
  expect_fault (host);
  copy_and_wait (device, gpus[0], host, cpu, 64);
}

CASE (cpu_cannot_read_device_memory)
{
  const volatile char *device = allocate (gpus[0], 64);
  puts ("allocated");
  fflush (stdout);
  (void)*device;
}

CASE (async_copy_does_not_pin)
{
  static char host[64];
  expect_fault (host);
  copy_and_wait (allocate (gpus[0], 64), gpus[0], host, cpu, 64);
}

CASE (locked_memory_has_its_own_address)
{
  static char host[64] = "pinned", back[64];
  void *device = allocate (gpus[0], 64), *pinned;
  OK (hsa_amd_memory_lock (host, sizeof host, NULL, 0, &pinned));
  const hsa_amd_pointer_info_t info = info_of (host + 5);
  CHECK (pinned != host && info.type == HSA_EXT_POINTER_TYPE_LOCKED && info.agentBaseAddress == pinned);
  copy_and_wait (device, gpus[0], pinned, cpu, 64);
  OK (hsa_memory_copy (back, device, 64));
  CHECK (strcmp (back, "pinned") == 0);
  expect_fault (host);
  copy_and_wait (device, gpus[0], host, cpu, 64);
}

CASE (locks_are_counted)
{
  static char host[64];
  void *device = allocate (gpus[0], 64), *first, *second;
  OK (hsa_amd_memory_lock (host, sizeof host, NULL, 0, &first));
  OK (hsa_amd_memory_lock (host, sizeof host, NULL, 0, &second));
  OK (hsa_amd_memory_unlock (host));
  copy_and_wait (device, gpus[0], first, cpu, 64);
  copy_and_wait (device, gpus[0], second, cpu, 64);
  OK (hsa_amd_memory_unlock (host));
  expect_fault (first);
  copy_and_wait (device, gpus[0], first, cpu, 64);
}

CASE (read_only_memory_cannot_be_locked)
{
  void *page = mmap (NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *pinned;
  FAILS (hsa_amd_memory_lock (page, 64, NULL, 0, &pinned));
  FAILS (hsa_memory_copy (allocate (gpus[0], 64), page, 64));
  CHECK (mprotect (page, 4096, PROT_READ | PROT_WRITE) == 0);
  OK (hsa_amd_memory_lock (page, 64, NULL, 0, &pinned));
}

CASE (peer_copy_needs_access)
{
  char *from = allocate (gpus[0], 4 * MIB), *open = allocate (gpus[1], 4 * MIB), *closed = allocate (gpus[1], 4 * MIB);
  char text[8] = "between", back[8];
  OK (hsa_memory_copy (from, text, 8));
  OK (hsa_amd_agents_allow_access (1, &gpus[0], NULL, open));
  copy_and_wait (open, gpus[1], from, gpus[0], 8);
  OK (hsa_memory_copy (closed, open, 8));
  OK (hsa_memory_copy (back, closed, 8));
  CHECK (strcmp (back, "between") == 0);
  expect_fault (closed);
  copy_and_wait (closed, gpus[1], from, gpus[0], 8);
}

CASE (empty_requests)
{
  void *host = allocate_shared (64), *device = allocate (gpus[0], 64), *none;
  const hsa_signal_t done = new_signal (1);
  OK (hsa_amd_memory_async_copy (device, gpus[0], host, cpu, 0, 0, NULL, done));
  FAILS (hsa_amd_memory_async_copy (device, gpus[0], host, cpu, 8, 0, &done, done));
  FAILS (hsa_amd_memory_async_copy (device, gpus[0], host, cpu, 8, 0, NULL, (hsa_signal_t){ 0 }));
  FAILS (hsa_amd_memory_pool_allocate (pool_of (gpus[0], COARSE), 0, 0, &none));
  check_pending (done);
}

CASE (each_direction_has_its_own_order)
{
  char *host = allocate_shared (64), *device = allocate (gpus[0], 64);
  const hsa_signal_t gate = new_signal (1), first = new_signal (1), second = new_signal (1);
  OK (hsa_amd_memory_async_copy (device, gpus[0], host, cpu, 8, 1, &gate, first));
  OK (hsa_amd_memory_async_copy (device + 8, gpus[0], host, cpu, 8, 0, NULL, second));
  copy_and_wait (host + 16, cpu, device + 16, gpus[0], 8);
  check_pending (second);
  hsa_signal_store_screlease (gate, 0);
  await_zero (second);
  CHECK (hsa_signal_load_scacquire (first) == 0);
}

static void
copy_random_box (uint8_t *device, const uint8_t *shared, uint8_t *model)
{
  const hsa_dim3_t range = { 1 + random_below (100), 1 + random_below (9), 1 + random_below (5) };
  const hsa_dim3_t to_at = { random_below (20), random_below (5), random_below (3) };
  const hsa_dim3_t from_at = { random_below (20), random_below (5), random_below (3) };
  const hsa_pitched_ptr_t to = { device, 128, 128 * 16 }, from = { (void *)shared, 132, 132 * 20 };
  const hsa_signal_t done = new_signal (1);
  OK (hsa_amd_memory_async_copy_rect (&to, &to_at, &from, &from_at, &range, gpus[0], hsaHostToDevice, 0, NULL, done));
  await_zero (done);
  for (size_t z = 0; z < range.z; z++)
    for (size_t y = 0; y < range.y; y++)
      memcpy (model + (to_at.z + z) * to.slice + (to_at.y + y) * to.pitch + to_at.x,
              shared + (from_at.z + z) * from.slice + (from_at.y + y) * from.pitch + from_at.x, range.x);
}

/* Every kind of copy, at every alignment, against a model in host memory.  The argument is the log of the size.  */
CASE (random_copies)
{
  const uint32_t bits = (uint32_t)atoi (case_argument), size = UINT32_C (2) << bits;
  uint8_t *device = allocate (gpus[0], size), *shared = allocate_shared (size);
  uint8_t *plain = malloc (size), *model = malloc (size);
  for (uint32_t i = 0; i < size; i++)
    model[i] = ~(shared[i] = plain[i] = (uint8_t)(i * 2654435761U >> 13));
  OK (hsa_memory_copy (device, model, size));
  for (int round = 0; round < 120; round++)
    {
      const uint32_t length = 1 + random_below (UINT32_C (1) << random_below (bits + 1));
      const uint32_t to = random_below (size / 2), from = random_below (size / 2), value = random_below (UINT32_MAX);
      switch (round % 4)
        {
        case 0:
          OK (hsa_memory_copy (device + to, plain + from, length));
          memcpy (model + to, plain + from, length);
          break;
        case 1:
          copy_and_wait (device + to, gpus[0], shared + from, cpu, length);
          memcpy (model + to, shared + from, length);
          break;
        case 2:
          OK (hsa_amd_memory_fill (device + to / 4 * 4, value, length / 4));
          for (uint32_t i = 0; i < length / 4; i++)
            memcpy (model + (to / 4 + i) * 4, &value, 4);
          break;
        default:
          copy_random_box (device, shared, model);
        }
    }
  OK (hsa_memory_copy (plain, device, size));
  copy_and_wait (shared, cpu, device, gpus[0], size);
  CHECK (memcmp (plain, model, size) == 0 && memcmp (shared, model, size) == 0);
  free (plain);
  free (model);
}

CASE (large_copy)
{
  const size_t size = 40 * MIB;
  char *host = allocate_shared (size), *device = allocate (gpus[0], size), last = 0;
  host[size - 1] = 9;
  copy_and_wait (device, gpus[0], host, cpu, size);
  OK (hsa_memory_copy (&last, device + size - 1, 1));
  CHECK (last == 9);
}

/* Enough packets to wrap a DMA engine's ring.  */
CASE (many_copies)
{
  enum
  {
    COUNT = 20000
  };
  uint32_t *host = allocate_shared (COUNT * 4), *device = allocate (gpus[0], COUNT * 4);
  const hsa_signal_t done = new_signal (COUNT);
  for (uint32_t i = 0; i < COUNT; i++)
    {
      host[i] = i;
      OK (hsa_amd_memory_async_copy (device + (COUNT - 1 - i), gpus[0], host + i, cpu, 4, 0, NULL, done));
    }
  await_zero (done);
  copy_and_wait (host, cpu, device, gpus[0], COUNT * 4);
  for (uint32_t i = 0; i < COUNT; i++)
    CHECK (host[i] == COUNT - 1 - i);
}

/* Run with SOFTGCN_MEMORY=64M.  */
CASE (memory_runs_out)
{
  const hsa_amd_memory_pool_t pool = pool_of (gpus[0], COARSE);
  size_t size;
  OK (hsa_amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
  CHECK (size == 64 * MIB);
  void *first = allocate (gpus[0], 40 * MIB), *second;
  uint64_t available;
  /* ROCr 5 lacks this query.  */
  if (hsa_agent_get_info (gpus[0], 0xa015, &available) == HSA_STATUS_SUCCESS)
    CHECK (available == 24 * MIB);
  FAILS (hsa_amd_memory_pool_allocate (pool, 40 * MIB, 0, &second));
  OK (hsa_amd_memory_pool_free (first));
  OK (hsa_amd_memory_pool_allocate (pool, 40 * MIB, 0, &second));
}

static long
resident_mebibytes (void)
{
  long pages = 0;
  FILE *file = fopen ("/proc/self/statm", "r");
  CHECK (file && fscanf (file, "%*d %ld", &pages) == 1);
  fclose (file);
  return pages * getpagesize () / MIB;
}

CASE (untouched_memory_is_free)
{
  const long before = resident_mebibytes ();
  char *device = allocate (gpus[0], 1024 * MIB);
  OK (hsa_memory_copy (device + 512 * MIB, (char[]){ "touch" }, 6));
  CHECK (resident_mebibytes () - before < 32);
}

CASE (memory_returns_beside_a_kernel)
{
  uint32_t *words = allocate_shared (2 * sizeof *words);
  const hsa_signal_t done = new_signal (1);
  const hsa_kernel_dispatch_packet_t relay = relay_packet (&words[0], &words[1], done);
  submit (new_queue (NULL), &relay);
  check_pending (done);
  const long before = resident_mebibytes ();
  for (int round = 0; round < 16; round++)
    {
      void *device = allocate (gpus[0], 8 * MIB);
      OK (hsa_amd_memory_fill (device, 1, 8 * MIB / sizeof (uint32_t)));
      OK (hsa_amd_memory_pool_free (device));
    }
  CHECK (resident_mebibytes () - before < 64);
  __atomic_store_n (&words[0], 1, __ATOMIC_RELEASE);
  await_zero (done);
}

/* More blocks than a process may have mappings.  */
CASE (many_blocks)
{
  static uint32_t *blocks[150000];
  const uint32_t count = sizeof blocks / sizeof *blocks;
  for (uint32_t i = 0; i < count; i++)
    OK (hsa_memory_copy (blocks[i] = allocate (gpus[0], 4), &i, 4));
  for (uint32_t i = 0, value; i < count; i += 2)
    {
      OK (hsa_amd_memory_pool_free (blocks[i]));
      OK (hsa_memory_copy (&value, blocks[i + 1], 4));
      CHECK (value == i + 1);
    }
}

CASE (bounds_are_exact)
{
  static char host[8001];
  char *device = allocate (gpus[0], 8000);
  OK (hsa_memory_copy (device, host, 8000));
  expect_fault (device + 8000);
  hsa_memory_copy (device, host, 8001);
}

CASE (freed_memory_faults)
{
  char *device = allocate (gpus[0], 100), byte;
  OK (hsa_amd_memory_pool_free (device));
  FAILS (hsa_amd_memory_pool_free (device));
  allocate (gpus[0], 100);
  expect_fault (device + 7);
  hsa_memory_copy (&byte, device + 7, 1);
}
