/* pool.c - Memory pools and regions; allocation, access, locking and pointer queries.  */
#include "device/hsa/door.h"

#include <stddef.h>

enum
{
  FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
  KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT | FINE,
  COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
};

/* A pool and the region of the same memory have the same handle: the owner's, plus the flags.  These are also the
   tag of each block that the program got from it.  LDS has no flags.  */
struct pool
{
  struct gpu *owner;
  uint32_t flags;
};

static const uint32_t host_pools[] = { FINE, KERNARG, COARSE }, gpu_pools[] = { COARSE, 0 };

static uint64_t
pool_handle (const struct gpu *owner, uint32_t flags)
{
  return agent_of (owner).handle << 4 | flags;
}

static bool
pool_lookup (uint64_t handle, struct pool *pool)
{
  pool->flags = handle & 15;
  return agent_lookup ((hsa_agent_t){ handle >> 4 }, &pool->owner);
}

/* Write the handles of OWNER's pools from END on, and return the new end.  */
static uint64_t *
list_pools (const struct gpu *owner, uint64_t *end)
{
  const size_t count = (owner ? sizeof gpu_pools : sizeof host_pools) / sizeof (uint32_t);
  for (size_t i = 0; i < count; i++)
    *end++ = pool_handle (owner, (owner ? gpu_pools : host_pools)[i]);
  return end;
}

hsa_status_t
hsa_amd_agent_iterate_memory_pools (hsa_agent_t agent, hsa_status_t (*callback) (hsa_amd_memory_pool_t, void *),
                                    void *data)
{
  REQUIRE (callback);
  struct gpu *gpu;
  hsa_status_t status = agent_lookup (agent, &gpu) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
  uint64_t handles[3];
  for (const uint64_t *end = list_pools (gpu, handles), *next = handles; status == HSA_STATUS_SUCCESS && next < end;)
    status = callback ((hsa_amd_memory_pool_t){ *next++ }, data);
  return status;
}

/* As in ROCr, only the first GPU shows its own memory as a region.  */
hsa_status_t
hsa_agent_iterate_regions (hsa_agent_t agent, hsa_status_t (*callback) (hsa_region_t, void *), void *data)
{
  REQUIRE (callback);
  struct gpu *gpu;
  hsa_status_t status = agent_lookup (agent, &gpu) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
  uint64_t handles[5];
  const uint64_t *end = list_pools (NULL, gpu && gpu == first_visible_gpu () ? list_pools (gpu, handles) : handles);
  for (const uint64_t *next = handles; status == HSA_STATUS_SUCCESS && next < end;)
    status = callback ((hsa_region_t){ *next++ }, data);
  return status;
}

static size_t
pool_size (const struct pool *pool)
{
  return !pool->flags ? GPU_LDS_SIZE : pool->owner ? pool->owner->memory_size : host_memory_size ();
}

hsa_status_t
hsa_amd_memory_pool_get_info (hsa_amd_memory_pool_t handle, hsa_amd_memory_pool_info_t attribute, void *value)
{
  REQUIRE (value);
  struct pool pool;
  if (!pool_lookup (handle.handle, &pool))
    return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
  switch (attribute)
    {
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_SEGMENT, uint32_t, pool.flags ? HSA_AMD_SEGMENT_GLOBAL : HSA_AMD_SEGMENT_GROUP);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, uint32_t, pool.flags);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_SIZE, size_t, pool_size (&pool));
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, size_t, pool.flags ? pool_size (&pool) : 0);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, bool, pool.flags != 0);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, size_t, pool.flags ? BLOCK_PAGE : 0);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT, size_t, pool.flags ? BLOCK_PAGE : 0);
      ANSWER (HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL, bool, !pool.owner);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t
hsa_region_get_info (hsa_region_t region, hsa_region_info_t attribute, void *value)
{
  REQUIRE (value);
  struct pool pool;
  if (!pool_lookup (region.handle, &pool))
    return HSA_STATUS_ERROR_INVALID_REGION;
  switch ((unsigned)attribute)
    {
      ANSWER (HSA_REGION_INFO_ALLOC_MAX_SIZE, size_t, pool.flags ? pool_size (&pool) : 0);
      ANSWER (HSA_AMD_REGION_INFO_HOST_ACCESSIBLE, bool, !pool.owner || (pool.flags && pool.owner->is_apu));
    default: /* The others are numbered alike.  */
      return hsa_amd_memory_pool_get_info ((hsa_amd_memory_pool_t){ region.handle },
                                           (hsa_amd_memory_pool_info_t)attribute, value);
    }
}

hsa_status_t
hsa_amd_agent_memory_pool_get_info (hsa_agent_t agent, hsa_amd_memory_pool_t handle,
                                    hsa_amd_agent_memory_pool_info_t attribute, void *value)
{
  REQUIRE (value);
  struct gpu *gpu;
  struct pool pool;
  if (!agent_lookup (agent, &gpu))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  if (!pool_lookup (handle.handle, &pool))
    return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
  const bool linked = gpu != pool.owner && (gpu || pool.owner->is_apu) && pool.flags;
  switch (attribute)
    {
      ANSWER (HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, uint32_t, linked);
      ANSWER (HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, hsa_amd_memory_pool_access_t,
              gpu == pool.owner ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
              : linked          ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

/* Host memory is mapped for HOST_USERS, and device memory for its owner.  */
static hsa_status_t
allocate (uint64_t handle, size_t size, gpu_set host_users, void **ptr)
{
  REQUIRE (size && ptr);
  struct pool pool;
  if (!pool_lookup (handle, &pool))
    return HSA_STATUS_ERROR_INVALID_REGION;
  if (!pool.flags || size > pool_size (&pool))
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  *ptr = as_pointer (
      block_allocate_mapped (pool.owner, size, pool.flags, pool.owner ? gpu_bit (pool.owner) : host_users));
  return *ptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t
hsa_memory_allocate (hsa_region_t region, size_t size, void **ptr)
{
  return allocate (region.handle, size, all_gpus (), ptr);
}

hsa_status_t
hsa_amd_memory_pool_allocate (hsa_amd_memory_pool_t pool, size_t size, uint32_t flags, void **ptr)
{
  REQUIRE (flags == 0);
  return allocate (pool.handle, size, 0, ptr);
}

/* A block that the program allocated, by its first address.  */
static bool
find_allocation (const void *ptr, struct block *block)
{
  return block_find ((uintptr_t)ptr, block) && block->address == (uintptr_t)ptr && block->tag
         && block->kind != BLOCK_PINNED;
}

hsa_status_t
hsa_memory_free (void *ptr)
{
  REQUIRE (true);
  struct block block;
  return !ptr || (find_allocation (ptr, &block) && block_free (block.address)) ? HSA_STATUS_SUCCESS
                                                                               : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

hsa_status_t
hsa_amd_memory_pool_free (void *ptr)
{
  return hsa_memory_free (ptr);
}

hsa_status_t
hsa_amd_agents_allow_access (uint32_t count, const hsa_agent_t *agents, const uint32_t *flags, const void *ptr)
{
  REQUIRE (count && agents && !flags && ptr);
  gpu_set users;
  struct block block;
  if (!agents_to_set (agents, count, &users))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  if (!find_allocation (ptr, &block))
    return HSA_STATUS_ERROR;
  return block_map (block.address, users | (block.owner ? gpu_bit (block.owner) : 0))
             ? HSA_STATUS_SUCCESS
             : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

/* As in ROCr, this changes nothing.  */
hsa_status_t
hsa_memory_assign_agent (void *ptr, hsa_agent_t agent, hsa_access_permission_t access)
{
  REQUIRE (ptr && access >= HSA_ACCESS_PERMISSION_RO && access <= HSA_ACCESS_PERMISSION_RW);
  struct gpu *gpu;
  return agent_lookup (agent, &gpu) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
}

hsa_status_t
hsa_amd_memory_lock_to_pool (void *host_ptr, size_t size, hsa_agent_t *agents, int count, hsa_amd_memory_pool_t handle,
                             uint32_t flags, void **agent_ptr)
{
  REQUIRE (host_ptr && size && agent_ptr && count >= 0 && !agents == !count && !flags);
  struct pool pool;
  gpu_set users = all_gpus ();
  if (!pool_lookup (handle.handle, &pool) || pool.owner)
    return (hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
  if (count && !agents_to_set (agents, (size_t)count, &users))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  const uint64_t address = block_pin (host_ptr, size, pool.flags);
  *agent_ptr = as_pointer (address);
  if (!address)
    return HSA_STATUS_ERROR;
  if (block_map (address, users))
    return HSA_STATUS_SUCCESS;
  block_unpin (host_ptr);
  return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t
hsa_amd_memory_lock (void *host_ptr, size_t size, hsa_agent_t *agents, int count, void **agent_ptr)
{
  return hsa_amd_memory_lock_to_pool (host_ptr, size, agents, count,
                                      (hsa_amd_memory_pool_t){ pool_handle (NULL, COARSE) }, 0, agent_ptr);
}

hsa_status_t
hsa_amd_memory_unlock (void *host_ptr)
{
  REQUIRE (true);
  return block_unpin (host_ptr) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

static hsa_status_t
list_users (gpu_set users, void *(*alloc) (size_t), uint32_t *count, hsa_agent_t **agents)
{
  *agents = alloc (gpu_count * sizeof **agents);
  *count = 0;
  if (!*agents)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  for (unsigned i = 0; i < gpu_count; i++)
    {
      struct gpu *gpu;
      if (users & gpu_bit (&gpus[i]) && agent_lookup (agent_of (&gpus[i]), &gpu))
        (*agents)[(*count)++] = agent_of (gpu);
    }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_pointer_info (const void *ptr, hsa_amd_pointer_info_t *info, void *(*alloc) (size_t), uint32_t *count,
                      hsa_agent_t **accessible)
{
  REQUIRE (ptr && info && info->size >= offsetof (hsa_amd_pointer_info_t, agentBaseAddress));
  struct block block = { 0 };
  hsa_amd_pointer_info_t answer = { .size = info->size < sizeof answer ? info->size : sizeof answer };
  if (block_find ((uintptr_t)ptr, &block) || block_find_pinned (ptr, &block))
    {
      answer.type = block.kind == BLOCK_PINNED ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
      answer.agentBaseAddress = as_pointer (block.address);
      answer.hostBaseAddress = block.owner && !block.owner->is_apu ? NULL : block.host;
      answer.sizeInBytes = block.size;
      answer.userData = block.user_data;
      answer.agentOwner = agent_of (block.owner);
      answer.global_flags = block.tag ? block.tag : block.owner ? COARSE : FINE;
    }
  memcpy (info, &answer, answer.size);
  return alloc && count && accessible ? list_users (block.mapped, alloc, count, accessible) : HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_pointer_info_set_userdata (const void *ptr, void *userdata)
{
  REQUIRE (block_set_user_data ((uintptr_t)ptr, userdata));
  return HSA_STATUS_SUCCESS;
}
