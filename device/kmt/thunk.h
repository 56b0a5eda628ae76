/* thunk.h - What the files of our stand-in for libhsakmt share.  That library is all that AMD's runtime, ROCr, knows of
   the kernel driver.  */
#pragma once
#include "device/machine/aql.h"
#include "device/machine/bell.h"
#include "device/machine/block.h"

#pragma GCC visibility push(default)
#ifdef HAVE_HSAKMT_HSAKMT_H
#include <hsakmt/hsakmt.h>
#else
#include <hsakmt.h>
#endif

/* Calls that ROCr 6 makes and older headers lack.  NOLINTBEGIN(readability-redundant-declaration) */
HSAKMT_STATUS hsaKmtAvailableMemory (HSAuint32 node, HSAuint64 *available);
HSAKMT_STATUS hsaKmtGetAMDGPUDeviceHandle (HSAuint32 node, void **handle);
HSAKMT_STATUS hsaKmtGetRuntimeCapabilities (HSAuint32 *mask);
HSAKMT_STATUS hsaKmtWaitOnEvent_Ext (HsaEvent *event, HSAuint32 milliseconds, uint64_t *age);
HSAKMT_STATUS hsaKmtWaitOnMultipleEvents_Ext (HsaEvent *events[], HSAuint32 count, bool all, HSAuint32 milliseconds,
                                              uint64_t *ages);
/* NOLINTEND(readability-redundant-declaration) */

/* ROCr 6 asks libdrm this, with the handle that we gave it.  */
int amdgpu_query_gpu_info (void *handle, void *info);

/* For tests and benchmarks: how often NAME has happened in this process, or UINT64_MAX if nothing has that name.  */
uint64_t softgcn_count (const char *name);
#pragma GCC visibility pop

/* Begins each entry point: the driver must be open, and the arguments must satisfy CONDITION.  */
#define REQUIRE(condition)                                                                                             \
  do                                                                                                                   \
    {                                                                                                                  \
      if (!thunk_is_open ())                                                                                           \
        return HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED;                                                             \
      if (!(condition))                                                                                                \
        return HSAKMT_STATUS_INVALID_PARAMETER;                                                                        \
    }                                                                                                                  \
  while (0)

/* driver.c */

extern _Atomic uint64_t driver_call_count, event_wait_count, kernel_count, blit_count, sdma_copy_count,
    scratch_request_count;

/* SOFTGCN_BLITS=execute.  */
extern bool execute_blits;

bool thunk_is_open (void);

/* Node 0 is the CPU, for which this gives NULL, as it does for a node that does not exist.  */
static inline struct gpu *
gpu_of_node (uint32_t node)
{
  return node >= 1 && node <= gpu_count ? &gpus[node - 1] : NULL;
}

static inline uint32_t
node_of_gpu (const struct gpu *gpu)
{
  return gpu ? gpu->index + 1 : 0;
}

/* code.c */

void code_start (void *debugger_interface);

/* event.c */

/* A GPU's interrupt.  */
void event_fire (uint32_t id);

/* Tell ROCr of a memory fault; if it does not listen, abort.  */
void event_report_memory_fault (const struct gpu *gpu, const struct fault *fault);
void events_stop (void);

/* compute.c and sdma.c.  Both fill in RESOURCE, and give a channel that is at the start of a malloc'ed block.  */

struct channel *compute_queue_create (struct gpu *gpu, HsaQueueResource *resource);
struct channel *sdma_queue_create (struct gpu *gpu, const void *ring, uint64_t size, HsaQueueResource *resource);

/* queue.c */

void queues_stop (void);

/* blit.c */

enum blit_outcome
{
  NOT_A_BLIT,
  BLIT_DONE,
  BLIT_FAULTED
};

/* If KERNEL is one of ROCr's own copy and fill kernels, do its work directly.  */
enum blit_outcome blit_try (struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel, struct fault *fault);
