/* topology.c - One CPU node, and a discrete GPU node for each software device, all linked by PCIe.  */
#include "device/kmt/thunk.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum
{
  AMD_VENDOR_ID = 0x1002,
  AQL_DOORBELLS = 2,
  NEW_FIRMWARE = 1000, /* ROCr works around the faults of lower versions.  */
  GPU_HEAPS = 3
};

HSAKMT_STATUS
hsaKmtAcquireSystemProperties (HsaSystemProperties *system)
{
  REQUIRE (system);
  *system = (HsaSystemProperties){ .NumNodes = 1 + gpu_count };
  return HSAKMT_STATUS_SUCCESS;
}

static void
describe_gpu (const struct gpu *gpu, HsaNodeProperties *node)
{
  /* "gfx90a" is major 9, minor 0, stepping 10.  */
  const unsigned digits = (unsigned)strtoul (gpu->arch->name + strlen ("gfx"), NULL, 16);
  *node = (HsaNodeProperties){
    .NumFComputeCores = gpu->compute_units * GPU_SIMDS_PER_CU,
    .NumMemoryBanks = GPU_HEAPS,
    .Capability.ui32 = { .DoorbellType = AQL_DOORBELLS,
                         .CoherentHostAccess = gpu->is_apu,
                         .SRAM_EDCSupport = gpu->sramecc == GCN_FEATURE_ON },
    .MaxWavesPerSIMD = GPU_WAVES_PER_SIMD,
    .LDSSizeInKB = GPU_LDS_SIZE / 1024,
    .WaveFrontSize = 64,
    .NumShaderBanks = 1,
    .NumArrays = 1,
    .NumCUPerArray = gpu->compute_units,
    .NumSIMDPerCU = GPU_SIMDS_PER_CU,
    .MaxSlotsScratchCU = 32,
    .EngineId.ui32 = { .uCode = NEW_FIRMWARE,
                       .Major = (digits >> 12) * 10 + (digits >> 8 & 15),
                       .Minor = digits >> 4 & 15,
                       .Stepping = digits & 15 },
    .VendorId = AMD_VENDOR_ID,
    .LocationId = node_of_gpu (gpu) << 8,
    .LocalMemSize = gpu->memory_size,
    .MaxEngineClockMhzFCompute = 1000,
    .uCodeEngineVersions.uCodeSDMA = NEW_FIRMWARE,
    .NumSdmaEngines = 2,
    .NumSdmaQueuesPerEngine = 8,
    .NumCpQueues = 24,
    .UniqueID = gpu->unique_id,
  };
  /* Older headers leave these reserved: Integrated, and NumXcc, the number of dies.  */
  ((uint8_t *)node)[offsetof (HsaNodeProperties, NumGws) + 1] = gpu->is_apu || gpu->arch->integrated;
  const uint32_t dies = 1;
  memcpy ((char *)node + offsetof (HsaNodeProperties, SGPRSizePerCU) + sizeof node->SGPRSizePerCU, &dies, sizeof dies);
}

HSAKMT_STATUS
hsaKmtGetNodeProperties (HSAuint32 id, HsaNodeProperties *node)
{
  REQUIRE (node && id <= gpu_count);
  const struct gpu *gpu = gpu_of_node (id);
  if (gpu)
    describe_gpu (gpu, node);
  else
    *node = (HsaNodeProperties){ .NumCPUCores = (uint32_t)sysconf (_SC_NPROCESSORS_ONLN), .NumMemoryBanks = 1 };
  node->NumCaches = 1;
  node->NumIOLinks = gpu_count;
  const char *name = gpu ? GPU_PRODUCT_NAME : "CPU";
  for (size_t i = 0; name[i]; i++)
    node->MarketingName[i] = (unsigned char)name[i];
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetNodeMemoryProperties (HSAuint32 node, HSAuint32 count, HsaMemoryProperties *heaps)
{
  const struct gpu *gpu = gpu_of_node (node);
  REQUIRE (heaps && node <= gpu_count && count == (gpu ? GPU_HEAPS : 1));
  if (!gpu)
    {
      heaps[0] = (HsaMemoryProperties){ .HeapType = HSA_HEAPTYPE_SYSTEM, .SizeInBytes = host_memory_size () };
      return HSAKMT_STATUS_SUCCESS;
    }
  heaps[0] = (HsaMemoryProperties){ .HeapType = HSA_HEAPTYPE_FRAME_BUFFER_PRIVATE, .SizeInBytes = gpu->memory_size };
  heaps[1] = (HsaMemoryProperties){ .HeapType = HSA_HEAPTYPE_GPU_LDS,
                                    .SizeInBytes = GPU_LDS_SIZE,
                                    .VirtualBaseAddress = GPU_LDS_APERTURE };
  heaps[2] = (HsaMemoryProperties){ .HeapType = HSA_HEAPTYPE_GPU_SCRATCH,
                                    .SizeInBytes = UINT64_C (1) << 32,
                                    .VirtualBaseAddress = GPU_PRIVATE_APERTURE };
  return HSAKMT_STATUS_SUCCESS;
}

/* ROCr asserts that each node has a cache.  */
HSAKMT_STATUS
hsaKmtGetNodeCacheProperties (HSAuint32 node, HSAuint32 processor, HSAuint32 count, HsaCacheProperties *cache)
{
  REQUIRE (cache && node <= gpu_count && count == 1);
  *cache = (HsaCacheProperties){ .ProcessorIdLow = processor,
                                 .CacheLevel = 1,
                                 .CacheSize = 16,
                                 .CacheLineSize = 64,
                                 .CacheType.ui32 = { .Data = 1, .CPU = node == 0, .HSACU = node != 0 } };
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetNodeIoLinkProperties (HSAuint32 node, HSAuint32 count, HsaIoLinkProperties *links)
{
  REQUIRE (links && node <= gpu_count && count == gpu_count);
  for (uint32_t peer = 0; peer <= gpu_count; peer++)
    if (peer != node)
      *links++ = (HsaIoLinkProperties){
        .IoLinkType = HSA_IOLINKTYPE_PCIEXPRESS, .NodeFrom = node, .NodeTo = peer, .Weight = node && peer ? 40 : 20
      };
  return HSAKMT_STATUS_SUCCESS;
}
