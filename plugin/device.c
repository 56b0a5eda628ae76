#include "plugin/device.h"

#include "plugin/fault.h"
#include "plugin/report.h"

#include <stdlib.h>

/* HSA_AMD_AGENT_INFO_NEAREST_CPU, which ROCm 5.2 lacks.  */
#define AGENT_INFO_NEAREST_CPU 0xA113

#define KERNARG HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
#define FINE HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
#define COARSE HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED

static struct gcn_device *devices[GCN_MAX_DEVICES];
static int device_count;
static bool forked;

struct pool_search
{
  uint32_t wanted, unwanted; /* Flags.  */
  hsa_amd_memory_pool_t *pool;
};

static hsa_status_t
consider_pool (hsa_amd_memory_pool_t pool, void *data)
{
  const struct pool_search *search = data;
  hsa_amd_segment_t segment = HSA_AMD_SEGMENT_PRIVATE;
  bool allocatable = false;
  uint32_t flags = 0;
  gcn_hsa.amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
  if (segment != HSA_AMD_SEGMENT_GLOBAL)
    return HSA_STATUS_SUCCESS;
  gcn_hsa.amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allocatable);
  gcn_hsa.amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
  if (!allocatable || (flags & (search->wanted | search->unwanted)) != search->wanted)
    return HSA_STATUS_SUCCESS;
  *search->pool = pool;
  return HSA_STATUS_INFO_BREAK;
}

static bool
find_pool (hsa_agent_t agent, uint32_t wanted, uint32_t unwanted, hsa_amd_memory_pool_t *pool)
{
  struct pool_search search = { wanted, unwanted, pool };
  return gcn_hsa.amd_agent_iterate_memory_pools (agent, consider_pool, &search) == HSA_STATUS_INFO_BREAK;
}

static bool
is_a (hsa_agent_t agent, hsa_device_type_t wanted)
{
  hsa_device_type_t type;
  return gcn_hsa.agent_get_info (agent, HSA_AGENT_INFO_DEVICE, &type) == HSA_STATUS_SUCCESS && type == wanted;
}

/* A NUMA node may have no memory.  */
static hsa_status_t
consider_host (hsa_agent_t agent, void *data)
{
  hsa_amd_memory_pool_t pool;
  if (!is_a (agent, HSA_DEVICE_TYPE_CPU) || !find_pool (agent, KERNARG | FINE, 0, &pool))
    return HSA_STATUS_SUCCESS;
  *(hsa_agent_t *)data = agent;
  return HSA_STATUS_INFO_BREAK;
}

static bool
find_host (struct gcn_device *device)
{
  hsa_agent_t nearest;
  return (gcn_hsa.agent_get_info (device->agent, (hsa_agent_info_t)AGENT_INFO_NEAREST_CPU, &nearest)
              == HSA_STATUS_SUCCESS
          && consider_host (nearest, &device->host) == HSA_STATUS_INFO_BREAK)
         || gcn_hsa.iterate_agents (consider_host, &device->host) == HSA_STATUS_INFO_BREAK;
}

static bool
set_up_memory (struct gcn_device *device, struct gcn_error *err)
{
  struct gcn_memory *memory = &device->memory;
  hsa_amd_memory_pool_t kernarg, staging;
  if (!find_host (device) || !find_pool (device->host, KERNARG | FINE, 0, &kernarg))
    return gcn_fail (err, "the HSA runtime offers no host memory for kernel arguments; check the ROCm installation");
  if (!find_pool (device->host, FINE, KERNARG, &staging))
    staging = kernarg;
  if (!find_pool (device->agent, COARSE, 0, &memory->pool))
    return gcn_fail (err, "the HSA runtime offers no memory on the %s GPU; check the ROCm installation", device->name);
  gcn_hsa.amd_memory_pool_get_info (memory->pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &memory->size);
  gcn_memory_init (memory);
  gcn_staging_init (device, staging);
  gcn_launches_init (device, kernarg);
  return true;
}

static void
read_modes (struct gcn_device *device)
{
  hsa_isa_t isa;
  uint32_t length = 0;
  if (gcn_hsa.agent_get_info (device->agent, HSA_AGENT_INFO_ISA, &isa) != HSA_STATUS_SUCCESS
      || gcn_hsa.isa_get_info_alt (isa, HSA_ISA_INFO_NAME_LENGTH, &length) != HSA_STATUS_SUCCESS)
    return;
  char *name = gcn_new (length + 1);
  gcn_hsa.isa_get_info_alt (isa, HSA_ISA_INFO_NAME, name);
  device->xnack = gcn_isa_feature (name, ":xnack");
  device->sramecc = gcn_isa_feature (name, ":sramecc");
  free (name);
}

static bool
set_up (struct gcn_device *device, struct gcn_error *err)
{
  const hsa_agent_t agent = device->agent;
  hsa_agent_feature_t features = HSA_AGENT_FEATURE_AGENT_DISPATCH;
  gcn_hsa.agent_get_info (agent, HSA_AGENT_INFO_FEATURE, &features);
  gcn_hsa.agent_get_info (agent, HSA_AGENT_INFO_NAME, device->name);
  gcn_hsa.agent_get_info (agent, HSA_AGENT_INFO_VENDOR_NAME, device->vendor);
  gcn_hsa.agent_get_info (agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_UUID, device->uid);
  gcn_hsa.agent_get_info (agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &device->compute_units);
  device->arch = gcn_arch_by_name (device->name);
  if (!device->arch || !(features & HSA_AGENT_FEATURE_KERNEL_DISPATCH) || device->compute_units == 0)
    return gcn_fail (err, "the %s GPU cannot run GCC's kernels", device->name);
  if (!set_up_memory (device, err))
    return false;
  read_modes (device);
  gcn_fence_pool_init (&device->fences);
  gcn_queues_init (&device->queues);
  gcn_early_writes_init (&device->early_writes);
  gcn_streams_init (&device->streams, device);
  return true;
}

static hsa_status_t
consider_gpu (hsa_agent_t agent, void *data)
{
  struct gcn_error *err = data;
  if (!is_a (agent, HSA_DEVICE_TYPE_GPU) || device_count == GCN_MAX_DEVICES)
    return HSA_STATUS_SUCCESS;
  struct gcn_device *device = gcn_new (sizeof *device);
  device->number = device_count;
  device->agent = agent;
  if (set_up (device, err))
    devices[device_count++] = device;
  else
    {
      GCN_DEBUG ("%s", err->message);
      free (device);
    }
  return HSA_STATUS_SUCCESS;
}

static void
note_fork (void)
{
  forked = true;
}

static int
rank (const struct gcn_device *device, const struct gcn_arch *code)
{
  return 2 * (code && !gcn_arch_runs (device->arch, code)) + device->arch->integrated;
}

static int
compare_devices (const void *left, const void *right, void *code)
{
  const struct gcn_device *a = *(struct gcn_device *const *)left, *b = *(struct gcn_device *const *)right;
  const int by_rank = rank (a, code) - rank (b, code);
  return by_rank != 0 ? by_rank : a->number - b->number;
}

int
gcn_devices_find_for (const struct gcn_demand *demand, struct gcn_error *err)
{
  if (!gcn_runtime_start (demand, err))
    return 0;
  pthread_atfork (NULL, NULL, note_fork);
  gcn_fail (err, "the HSA runtime lists no GPU");
  gcn_hsa.iterate_agents (consider_gpu, err);
  qsort_r ((void *)devices, (size_t)device_count, sizeof *devices, compare_devices, (void *)demand->arch);
  for (int i = 0; i < device_count; i++)
    devices[i]->number = i;
  if (device_count > 0)
    gcn_faults_watch ();
  return device_count;
}

struct gcn_device *
gcn_device_by_number (int number)
{
  return number >= 0 && number < device_count ? devices[number] : NULL;
}

struct gcn_device *
gcn_device_by_agent (hsa_agent_t agent)
{
  for (int i = 0; i < device_count; i++)
    if (devices[i]->agent.handle == agent.handle)
      return devices[i];
  return NULL;
}

bool
gcn_forked (void)
{
  return forked;
}

bool
gcn_devices_usable (struct gcn_error *err)
{
  return !forked
         || gcn_fail (err, "this process was forked after its parent had started offloading, and a GPU cannot be "
                           "inherited; fork before the first OpenMP or OpenACC device call, or call exec in the child");
}

bool
gcn_device_open (struct gcn_device *device, struct gcn_error *err)
{
  if (!device->open && !gcn_queues_open (device, err))
    return false;
  device->open = true;
  GCN_DEBUG ("device %d: opened %s with %u compute units and %zu bytes", device->number, device->name,
             device->compute_units, device->memory.size);
  return true;
}

void
gcn_device_close (struct gcn_device *device)
{
  gcn_streams_clear (&device->streams);
  gcn_queues_close (&device->queues);
  gcn_fence_pool_clear (&device->fences);
  gcn_buffer_pool_clear (&device->launches.frames);
  for (size_t i = 0; i < GCN_STAGING_SIZES; i++)
    gcn_buffer_pool_clear (&device->staging[i]);
  gcn_memory_clear (&device->memory);
  device->open = false;
}
