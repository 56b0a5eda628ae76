#include "tools/devices.h"

#include "common/hsa-api.h"
#include "common/settings.h"
#include "tools/layout.h"
#include "tools/support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HSA(list, name) ((__typeof__ (name) *)dlsym ((list)->library.handle, #name))

static hsa_status_t
note_pool (hsa_amd_memory_pool_t pool, void *data)
{
  struct device_list *list = data;
  __typeof__ (hsa_amd_memory_pool_get_info) *get = HSA (list, hsa_amd_memory_pool_get_info);
  hsa_amd_segment_t segment = HSA_AMD_SEGMENT_PRIVATE;
  size_t size = 0;
  get (pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
  get (pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size);
  /* Several pools are views of the same memory.  */
  struct device *device = &list->devices[list->count];
  if (segment == HSA_AMD_SEGMENT_GLOBAL && size > device->memory)
    device->memory = size;
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t
note_agent (hsa_agent_t agent, void *data)
{
  struct device_list *list = data;
  __typeof__ (hsa_agent_get_info) *get = HSA (list, hsa_agent_get_info);
  hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
  get (agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type != HSA_DEVICE_TYPE_GPU || list->count == MAX_DEVICES)
    return HSA_STATUS_SUCCESS;
  struct device *device = &list->devices[list->count];
  const struct
  {
    int attribute;
    void *value;
  } queries[] = {
    { HSA_AGENT_INFO_NAME, device->processor },
    { HSA_AGENT_INFO_WAVEFRONT_SIZE, &device->wavefront_size },
    { HSA_AMD_AGENT_INFO_PRODUCT_NAME, device->product },
    { HSA_AMD_AGENT_INFO_UUID, device->uuid },
    { HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &device->compute_units },
    { HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, &device->clock_mhz },
  };
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
    get (agent, (hsa_agent_info_t)queries[i].attribute, queries[i].value);
  device->arch = gcn_arch_by_name (device->processor);
  __typeof__ (hsa_amd_agent_iterate_memory_pools) *iterate_pools = HSA (list, hsa_amd_agent_iterate_memory_pools);
  if (iterate_pools)
    iterate_pools (agent, note_pool, list);
  list->count++;
  return HSA_STATUS_SUCCESS;
}

const struct device_list *
devices_list (enum gcn_device_kind kind)
{
  const struct gcn_hsa_request request = { .kind = kind, .soft_directory = layout_private_directory () };
  struct device_list *list = mmap (NULL, sizeof *list, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = list == MAP_FAILED ? -1 : fork ();
  if (child < 0)
    err (EXIT_TOOL_FAILED, "cannot start a process to look for devices");
  if (child == 0)
    {
      if (gcn_hsa_open (&request, &list->library, &list->cause))
        HSA (list, hsa_iterate_agents) (note_agent, list);
      _exit (0);
    }
  int status = 0;
  waitpid (child, &status, 0);
  if (status != 0)
    {
      list->count = 0;
      gcn_fail (&list->cause, "%s crashed while starting; try another ROCm release through HSA_RUNTIME_LIB",
                list->library.path[0] ? list->library.path : "the HSA library");
    }
  return list;
}

const struct device *
devices_find (const struct device_list *list, const struct gcn_arch *arch, struct gcn_error *err)
{
  *err = list->cause;
  const struct device *best = NULL;
  for (const struct device *device = list->devices; device < list->devices + list->count; device++)
    if (device->arch && (!arch || gcn_arch_check (device->arch, arch, err))
        && (!best || (best->arch->integrated && !device->arch->integrated)))
      best = device;
  return best;
}

void
devices_pose_for (const struct gcn_arch *code)
{
  if (!gcn_setting ("SOFTGCN_ARCH"))
    set_variable ("SOFTGCN_ARCH", code->name);
}
