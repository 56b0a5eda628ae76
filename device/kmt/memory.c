/* memory.c - Allocation, registration and mapping: the calls that cost an ioctl on a real system.  A block's tag holds
   its HsaMemFlags.  */
#include "device/kmt/thunk.h"

/* The processor supplies private memory itself, so ROCr's scratch needs only addresses.  No host page has these.  */
#define SCRATCH_BASE (UINT64_C (1) << 47)
#define SCRATCH_STRIDE (UINT64_C (1) << 36)

static bool
is_scratch (const void *pointer)
{
  return (uintptr_t)pointer - SCRATCH_BASE < GPU_MAX * SCRATCH_STRIDE;
}

HSAKMT_STATUS
hsaKmtAllocMemory (HSAuint32 node, HSAuint64 size, HsaMemFlags flags, void **address)
{
  REQUIRE (address && node <= gpu_count && size && size % BLOCK_PAGE == 0 && !flags.ui32.FixedAddress);
  driver_call_count++;
  struct gpu *gpu = gpu_of_node (node);
  *address
      = as_pointer (gpu && flags.ui32.Scratch ? SCRATCH_BASE + gpu->index * SCRATCH_STRIDE
                                              : block_allocate (flags.ui32.HostAccess ? NULL : gpu, size, flags.Value));
  return *address ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_NO_MEMORY;
}

HSAKMT_STATUS
hsaKmtFreeMemory (void *address, HSAuint64 size)
{
  (void)size;
  driver_call_count++;
  REQUIRE (is_scratch (address) || block_free ((uintptr_t)address));
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtAvailableMemory (HSAuint32 node, HSAuint64 *available)
{
  const struct gpu *gpu = gpu_of_node (node);
  REQUIRE (gpu && available);
  *available = gpu->memory_size - gpu->memory_used;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtRegisterMemoryWithFlags (void *host, HSAuint64 size, HsaMemFlags flags)
{
  REQUIRE (host && size);
  driver_call_count++;
  return block_pin (host, size, flags.Value) ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_ERROR;
}

HSAKMT_STATUS
hsaKmtDeregisterMemory (void *host)
{
  REQUIRE (host);
  driver_call_count++;
  return block_unpin (host) ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_MEMORY_NOT_REGISTERED;
}

static HSAKMT_STATUS
map (void *pointer, uint64_t size, HSAuint64 *gpu_address, gpu_set users)
{
  REQUIRE (pointer);
  driver_call_count++;
  struct block block = { .address = (uintptr_t)pointer };
  if (!is_scratch (pointer))
    {
      REQUIRE (block_find_pin (pointer, size, &block)
               || (block_find (block.address, &block) && block.address == (uintptr_t)pointer));
      if (!block_map (block.address, users))
        return HSAKMT_STATUS_NO_MEMORY;
    }
  if (gpu_address)
    *gpu_address = block.address;
  /* Memory is pinned for a copy.  */
  if (block.kind == BLOCK_PINNED)
    scheduler_expect ();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtMapMemoryToGPU (void *pointer, HSAuint64 size, HSAuint64 *gpu_address)
{
  return map (pointer, size, gpu_address, all_gpus ());
}

HSAKMT_STATUS
hsaKmtMapMemoryToGPUNodes (void *pointer, HSAuint64 size, HSAuint64 *gpu_address, HsaMemMapFlags flags, HSAuint64 count,
                           HSAuint32 *nodes)
{
  (void)flags;
  REQUIRE (count && nodes);
  gpu_set users = 0;
  for (uint64_t i = 0; i < count; i++)
    {
      REQUIRE (gpu_of_node (nodes[i]));
      users |= gpu_bit (gpu_of_node (nodes[i]));
    }
  return map (pointer, size, gpu_address, users);
}

/* Pinned memory may have several users, and leaves the GPUs with its last registration.  */
HSAKMT_STATUS
hsaKmtUnmapMemoryToGPU (void *pointer)
{
  driver_call_count++;
  struct block block;
  REQUIRE (is_scratch (pointer) || block_find_pin (pointer, 0, &block) || block_map ((uintptr_t)pointer, 0));
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtQueryPointerInfo (const void *pointer, HsaPointerInfo *info)
{
  static _Thread_local uint32_t nodes[GPU_MAX];
  REQUIRE (info);
  /* ROCr asks this before each blocking copy.  */
  scheduler_expect ();
  struct block block;
  *info = (HsaPointerInfo){ .Type = HSA_POINTER_UNKNOWN };
  if (!block_find ((uintptr_t)pointer, &block) && !block_find_pinned (pointer, &block))
    return HSAKMT_STATUS_ERROR;
  *info = (HsaPointerInfo){ .Type = block.kind == BLOCK_PINNED ? HSA_POINTER_REGISTERED_USER : HSA_POINTER_ALLOCATED,
                            .Node = node_of_gpu (block.owner),
                            .MemFlags.Value = block.tag,
                            .CPUAddress = block.kind == BLOCK_DEVICE ? NULL : block.host,
                            .GPUAddress = block.address,
                            .SizeInBytes = block.size,
                            .MappedNodes = nodes,
                            .UserData = block.user_data };
  for (unsigned i = 0; i < gpu_count; i++)
    if (block.mapped & gpu_bit (&gpus[i]))
      nodes[info->NMappedNodes++] = node_of_gpu (&gpus[i]);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtSetMemoryUserData (const void *pointer, void *user_data)
{
  REQUIRE (block_set_user_data ((uintptr_t)pointer, user_data));
  return HSAKMT_STATUS_SUCCESS;
}
