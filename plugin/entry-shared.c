/* Memory that both the host and the devices address, for libgomp 16's managed and pinned allocators.  Both kinds are
   fine-grained host memory: that works on every card, without XNACK.  */
#include "common/ranges.h"
#include "plugin/entry.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <sys/param.h>

struct shared_block
{
  uint64_t address, size;
};

static void *blocks; /* Ranges.  */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *
allocate (const struct gcn_device *nearest, size_t size)
{
  struct gcn_error err;
  hsa_agent_t agents[GCN_MAX_DEVICES];
  uint32_t count = 0;
  for (const struct gcn_device *device; (device = gcn_device_by_number ((int)count));)
    agents[count++] = device->agent;
  void *start = NULL;
  if (!nearest || !gcn_devices_usable (&err)
      || !(start = gcn_host_memory_alloc (nearest->staging->source, MAX (size, 1), agents, count, &err)))
    {
      GCN_DEBUG ("%s", nearest ? err.message : "no device to share memory with");
      return NULL;
    }
  struct shared_block *block = gcn_new (sizeof *block);
  *block = (struct shared_block){ (uintptr_t)start, MAX (size, 1) };
  pthread_mutex_lock (&lock);
  const bool added = gcn_ranges_add (&blocks, block);
  pthread_mutex_unlock (&lock);
  if (added)
    return start;
  free (block);
  gcn_hsa.amd_memory_pool_free (start);
  return NULL;
}

bool
GOMP_OFFLOAD_page_locked_host_alloc (void **address, size_t size)
{
  *address = allocate (gcn_device_by_number (0), size);
  return *address != NULL;
}

bool
GOMP_OFFLOAD_page_locked_host_free (void *address)
{
  if (!address || gcn_forked ())
    return true;
  pthread_mutex_lock (&lock);
  struct shared_block *block = gcn_ranges_find (&blocks, (uintptr_t)address);
  const bool valid = block && block->address == (uintptr_t)address;
  if (valid)
    gcn_ranges_remove (&blocks, block);
  pthread_mutex_unlock (&lock);
  if (!valid)
    {
      gcn_say ("cannot free %p: it is not the start of managed or pinned memory, or is freed already", address);
      return false;
    }
  free (block);
  return gcn_hsa.amd_memory_pool_free (address) == HSA_STATUS_SUCCESS;
}

void *
GOMP_OFFLOAD_managed_alloc (int number, size_t size)
{
  return allocate (gcn_device_by_number (number), size);
}

bool
GOMP_OFFLOAD_managed_free (int number, void *address)
{
  (void)number;
  return GOMP_OFFLOAD_page_locked_host_free (address);
}

int
GOMP_OFFLOAD_is_accessible_ptr (int number, const void *address, size_t size)
{
  struct gcn_device *device = gcn_device_by_number (number);
  struct gcn_block_info own;
  if (!device || !address || gcn_forked ())
    return 0;
  if (gcn_memory_find (&device->memory, address, &own))
    return own.purpose && size <= own.size && (uintptr_t)address - own.start <= own.size - size;
  pthread_mutex_lock (&lock);
  const struct shared_block *block = gcn_ranges_find (&blocks, (uintptr_t)address);
  const bool shared = block && size <= block->address + block->size - (uintptr_t)address;
  pthread_mutex_unlock (&lock);
  return shared || gcn_runtime_shares_memory ();
}
