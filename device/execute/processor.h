/* processor.h - The part of a software GPU that executes kernels.  */
#pragma once
#include "common/arch.h"
#include "common/error.h"
#include "device/execute/fault.h"
#include "device/space/space.h"

#include <stdatomic.h>

struct processor;

/* One kernel dispatch packet, and where the kernel finds it.  Addresses are the GPU's.  */
struct dispatch
{
  uint32_t grid_size[3];
  uint16_t group_size[3];
  uint32_t private_segment_size; /* Bytes a lane.  The processor supplies the memory.  */
  uint32_t group_segment_size;
  uint64_t kernel_object; /* A kernel descriptor, or the older 256-byte header.  */
  uint64_t kernarg_address;
  uint64_t packet_address;
  uint64_t queue_address;
  uint64_t id;
  uint64_t lds_aperture;        /* The flat address of LDS offset 0, as the queue structure gives it.  */
  uint64_t private_aperture;    /* Likewise of the start of each lane's stack.  */
  const atomic_bool *cancelled; /* Once set, the kernel stops within milliseconds with FAULT_CANCELLED.  */
};

/* Reads SOFTGCN_THREADS and SOFTGCN_ENGINE.  Fails if one is mistyped.  Starts no thread. */
struct processor *processor_create (const struct gcn_arch *arch, struct space *space, struct gcn_error *err);

/* No dispatch may be running.  Destroying the last processor ends all threads that processors started.  */
void processor_destroy (struct processor *processor);

/* The host threads that one dispatch can use.  */
uint32_t processor_threads (const struct processor *processor);

/* Run DISPATCH to its end on the calling thread, with the help of idle pool threads.  Calls from several threads
   overlap, and each makes progress.  On failure, fill FAULT and return false.  */
bool processor_run (struct processor *processor, const struct dispatch *dispatch, struct fault *fault);

/* Invalidate the instruction cache: call after code has been written or unmapped.  Kernels may be running.  */
void processor_code_changed (struct processor *processor);

/* Is told where one wave is.  Of WHERE, only the group, wave and frames are set.  */
typedef void wave_observer (const struct dispatch *dispatch, const struct fault *where, bool at_barrier);

/* Have each running workgroup pass its waves to OBSERVE, one call at a time, on the group's own thread.  Returns when
   all have, or after a second.  */
void processor_observe (struct processor *processor, wave_observer *observe);
