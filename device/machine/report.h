/* report.h - Tell the user what a GPU runs and, on stderr, why it stopped.  */
#pragma once
#include "common/hsa-api.h"
#include "device/machine/gpu.h"

/* Append a line to the file that SOFTGCN_LAUNCH_LOG names, if any.  */
void report_launch (const hsa_kernel_dispatch_packet_t *kernel);

/* KERNEL is NULL if none was running.  */
void report_fault (struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel, const struct fault *fault);

/* Where the waves from WHERE.wave to LAST_WAVE of one workgroup are.  */
struct sighting
{
  const void *packet; /* Tells dispatches apart.  */
  hsa_kernel_dispatch_packet_t kernel;
  struct fault where;
  uint32_t last_wave;
  bool at_barrier;
};

/* Reorders SIGHTINGS.  */
void report_waves (const struct gpu *gpu, struct sighting *sightings, size_t count);

/* Wait until HANDLED (DATA), that is, until the program's error handler has returned.  GCC's plugin calls exit there,
   whose handlers then wait for the halted queue; so if it takes long, end the process.  */
void report_await_handler (bool (*handled) (void *), void *data);

/* End the process with status 1 and no exit handlers, keeping buffered output.  */
_Noreturn void report_give_up (void);
