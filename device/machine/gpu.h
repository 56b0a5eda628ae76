/* gpu.h - The software GPUs of this process, as the SOFTGCN_* settings describe them.  */
#pragma once
#include "common/images.h"
#include "device/execute/processor.h"

#define GPU_PRODUCT_NAME "Software GCN device"

enum
{
  GPU_MAX = 16,
  GPU_LDS_SIZE = 65536,
  GPU_SIMDS_PER_CU = 4,
  GPU_WAVES_PER_SIMD = 10
};

/* Flat addresses that reach LDS and private memory.  They lie above every address that can be mapped.  */
#define GPU_LDS_APERTURE (UINT64_C (1) << 48)
#define GPU_PRIVATE_APERTURE (UINT64_C (2) << 48)

/* Bit N stands for gpus[N].  */
typedef uint32_t gpu_set;

struct gpu
{
  unsigned index;
  uint64_t unique_id;
  const struct gcn_arch *arch;
  enum gcn_feature xnack, sramecc; /* Unsupported, off or on.  */
  bool is_apu;                     /* The CPU can use its memory.  */
  uint32_t compute_units;
  uint64_t memory_size;
  _Atomic uint64_t memory_used;
  struct space *space;
  struct processor *processor;
};

/* Constant between gpus_start and gpus_stop, but for MEMORY_USED.  */
extern struct gpu gpus[GPU_MAX];
extern unsigned gpu_count;

/* As with AMD's driver, the child of a fork cannot use its parent's GPUs.  */
extern bool gpus_left_in_parent;

/* Prints the cause of a failure.  Starts no thread.  */
bool gpus_start (void);

/* Frees all blocks too.  The scheduler must have stopped.  */
void gpus_stop (void);

uint64_t host_memory_size (void);

/* Whether it reaches all of the process's memory.  */
static inline bool
gpu_is_unified (const struct gpu *gpu)
{
  return gpu->xnack == GCN_FEATURE_ON;
}

static inline gpu_set
gpu_bit (const struct gpu *gpu)
{
  return UINT32_C (1) << gpu->index;
}

static inline gpu_set
all_gpus (void)
{
  return (UINT32_C (1) << gpu_count) - 1;
}
