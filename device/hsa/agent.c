/* agent.c - The CPU agent, the GPU agents and their instruction sets.  */
#include "device/hsa/door.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Attributes that older headers lack.  */
enum
{
  AGENT_INFO_MEMORY_AVAIL = 0xa015,
  AGENT_INFO_TIMESTAMP_FREQUENCY = 0xa016,
  AGENT_INFO_NEAREST_CPU = 0xa113,
  AGENT_INFO_MEMORY_PROPERTIES = 0xa114 /* Bit 0 marks an APU.  */
};

enum
{
  NAME_SIZE = 64,
  UUID_SIZE = 21,
  ISA_NAME_SIZE = 80
};

static const char cpu_agent;
static struct gpu *visible[GPU_MAX];
static unsigned visible_count;

static void
format_uuid (const struct gpu *gpu, char uuid[UUID_SIZE])
{
  snprintf (uuid, UUID_SIZE, "GPU-%016" PRIx64, gpu->unique_id);
}

static struct gpu *
gpu_named (const char *token)
{
  for (unsigned i = 0; i < gpu_count; i++)
    {
      char uuid[UUID_SIZE], *end;
      format_uuid (&gpus[i], uuid);
      if (strcasecmp (token, uuid) == 0 || (strtol (token, &end, 0) == i && !*end))
        return &gpus[i];
    }
  return NULL;
}

bool
agent_lookup (hsa_agent_t agent, struct gpu **gpu)
{
  *gpu = NULL;
  for (unsigned i = 0; i < visible_count; i++)
    if (agent.handle == (uintptr_t)visible[i])
      *gpu = visible[i];
  return *gpu || agent.handle == (uintptr_t)&cpu_agent;
}

hsa_agent_t
agent_of (const struct gpu *gpu)
{
  return (hsa_agent_t){ gpu ? (uintptr_t)gpu : (uintptr_t)&cpu_agent };
}

/* As in ROCr, the list ends at the first entry that is invalid or repeated.  */
void
agents_start (void)
{
  const char *setting = secure_getenv ("ROCR_VISIBLE_DEVICES");
  for (visible_count = 0; !setting && visible_count < gpu_count; visible_count++)
    visible[visible_count] = &gpus[visible_count];

  char list[1024], *rest;
  snprintf (list, sizeof list, "%s", setting ? setting : "");
  for (const char *token = strtok_r (list, ", \t\r", &rest); token; token = strtok_r (NULL, ", \t\r", &rest))
    {
      struct gpu *gpu = gpu_named (token), *repeated;
      if (!gpu || agent_lookup (agent_of (gpu), &repeated))
        break;
      visible[visible_count++] = gpu;
    }
}

bool
agents_are_unified (void)
{
  bool all = visible_count > 0;
  for (unsigned i = 0; i < visible_count; i++)
    all &= gpu_is_unified (visible[i]);
  return all;
}

struct gpu *
first_visible_gpu (void)
{
  return visible_count ? visible[0] : NULL;
}

bool
agents_to_set (const hsa_agent_t *agents, size_t count, gpu_set *set)
{
  *set = 0;
  for (size_t i = 0; i < count; i++)
    {
      struct gpu *gpu;
      if (!agent_lookup (agents[i], &gpu))
        return false;
      *set |= gpu ? gpu_bit (gpu) : 0;
    }
  return true;
}

hsa_status_t
hsa_iterate_agents (hsa_status_t (*callback) (hsa_agent_t, void *), void *data)
{
  REQUIRE (callback);
  hsa_status_t status = callback (agent_of (NULL), data);
  for (unsigned i = 0; status == HSA_STATUS_SUCCESS && i < visible_count; i++)
    status = callback (agent_of (visible[i]), data);
  return status;
}

static hsa_status_t
answer_name (void *value, const char *name)
{
  memset (value, 0, NAME_SIZE);
  snprintf (value, NAME_SIZE, "%s", name);
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t
gpu_info (const struct gpu *gpu, unsigned attribute, void *value)
{
  typedef uint16_t group_dimensions[3];
  switch (attribute)
    {
    case HSA_AMD_AGENT_INFO_UUID:
      format_uuid (gpu, value);
      return HSA_STATUS_SUCCESS;
      ANSWER (HSA_AGENT_INFO_WAVEFRONT_SIZE, uint32_t, 64);
      ANSWER (HSA_AGENT_INFO_WORKGROUP_MAX_DIM, group_dimensions, 1024, 1024, 1024);
      ANSWER (HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, uint32_t, 1024);
      ANSWER (HSA_AGENT_INFO_GRID_MAX_DIM, hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX);
      ANSWER (HSA_AGENT_INFO_GRID_MAX_SIZE, uint32_t, UINT32_MAX);
      ANSWER (HSA_AGENT_INFO_FBARRIER_MAX_SIZE, uint32_t, 32);
      ANSWER (HSA_AGENT_INFO_FAST_F16_OPERATION, bool, true);
      ANSWER (HSA_AGENT_INFO_ISA, hsa_isa_t, (uintptr_t)gpu);
      ANSWER (HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, uint32_t, GPU_SIMDS_PER_CU *GPU_WAVES_PER_SIMD);
      ANSWER (HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, uint32_t, GPU_SIMDS_PER_CU);
      ANSWER (HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES, uint32_t, 1);
      ANSWER (HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE, uint32_t, 1);
      ANSWER (HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, bool, false);
      ANSWER (HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, bool, gpu->is_apu);
      ANSWER (AGENT_INFO_MEMORY_PROPERTIES, uint64_t, gpu->is_apu || gpu->arch->integrated);
      ANSWER (AGENT_INFO_MEMORY_AVAIL, uint64_t, gpu->memory_size - gpu->memory_used);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t
hsa_agent_get_info (hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
  typedef uint8_t extension_mask[128];
  typedef uint32_t cache_sizes[4];
  REQUIRE (value);
  struct gpu *gpu;
  if (!agent_lookup (agent, &gpu))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  switch ((unsigned)attribute)
    {
    case HSA_AGENT_INFO_NAME:
      return answer_name (value, gpu ? gpu->arch->name : "CPU");
    case HSA_AGENT_INFO_VENDOR_NAME:
      return answer_name (value, gpu ? "AMD" : "CPU");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer_name (value, gpu ? GPU_PRODUCT_NAME : "CPU");
      ANSWER (HSA_AGENT_INFO_DEVICE, hsa_device_type_t, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
      ANSWER (HSA_AGENT_INFO_FEATURE, uint32_t, gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
      ANSWER (HSA_AGENT_INFO_MACHINE_MODEL, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
      ANSWER (HSA_AGENT_INFO_PROFILE, hsa_profile_t, gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
      ANSWER (HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE, uint32_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
      ANSWER (HSA_AGENT_INFO_QUEUES_MAX, uint32_t, gpu ? MAX_QUEUES : 0);
      ANSWER (HSA_AGENT_INFO_QUEUE_MIN_SIZE, uint32_t, gpu ? MIN_QUEUE_SIZE : 0);
      ANSWER (HSA_AGENT_INFO_QUEUE_MAX_SIZE, uint32_t, gpu ? MAX_QUEUE_SIZE : 0);
      ANSWER (HSA_AGENT_INFO_QUEUE_TYPE, hsa_queue_type32_t, HSA_QUEUE_TYPE_MULTI);
      ANSWER (HSA_AGENT_INFO_NODE, uint32_t, gpu ? gpu->index + 1 : 0);
      ANSWER (HSA_AGENT_INFO_CACHE_SIZE, cache_sizes, 0);
      ANSWER (HSA_AGENT_INFO_EXTENSIONS, extension_mask, 0);
      ANSWER (HSA_AGENT_INFO_VERSION_MAJOR, uint16_t, 1);
      ANSWER (HSA_AGENT_INFO_VERSION_MINOR, uint16_t, 1);
      ANSWER (HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, uint32_t, gpu ? gpu->index + 1 : 0);
      ANSWER (HSA_AMD_AGENT_INFO_CHIP_ID, uint32_t, 0);
      ANSWER (HSA_AMD_AGENT_INFO_BDFID, uint32_t, gpu ? (gpu->index + 1) << 8 : 0);
      ANSWER (HSA_AMD_AGENT_INFO_DOMAIN, uint32_t, 0);
      ANSWER (HSA_AMD_AGENT_INFO_CACHELINE_SIZE, uint32_t, 64);
      ANSWER (HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, uint32_t, 1000);
      ANSWER (HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, uint32_t,
              gpu ? gpu->compute_units : (uint32_t)sysconf (_SC_NPROCESSORS_ONLN));
      ANSWER (AGENT_INFO_TIMESTAMP_FREQUENCY, uint64_t, GCN_SECOND);
      ANSWER (AGENT_INFO_NEAREST_CPU, uint64_t, gpu ? agent_of (NULL).handle : 0);
    default:
      return gpu ? gpu_info (gpu, attribute, value) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

/* An instruction set's handle is that of its GPU.  */
hsa_status_t
hsa_agent_iterate_isas (hsa_agent_t agent, hsa_status_t (*callback) (hsa_isa_t, void *), void *data)
{
  REQUIRE (callback);
  struct gpu *gpu;
  if (!agent_lookup (agent, &gpu))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  return gpu ? callback ((hsa_isa_t){ agent.handle }, data) : HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_isa_get_info_alt (hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
  static const char *const sramecc[] = { "", "", ":sramecc-", ":sramecc+" }, *const xnack[]
                                                                             = { "", "", ":xnack-", ":xnack+" };
  REQUIRE (value);
  struct gpu *gpu;
  if (!agent_lookup ((hsa_agent_t){ isa.handle }, &gpu) || !gpu)
    return HSA_STATUS_ERROR_INVALID_ISA;
  char name[ISA_NAME_SIZE];
  const uint32_t size = 1
                        + (uint32_t)snprintf (name, sizeof name, "amdgcn-amd-amdhsa--%s%s%s", gpu->arch->name,
                                              sramecc[gpu->sramecc], xnack[gpu->xnack]);
  switch (attribute)
    {
      ANSWER (HSA_ISA_INFO_NAME_LENGTH, uint32_t, size);
    case HSA_ISA_INFO_NAME:
      memcpy (value, name, size);
      return HSA_STATUS_SUCCESS;
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
