/* report.h - Tell the user, on stderr, why a GPU stopped.  */
#pragma once
#include "common/hsa-api.h"
#include "device/machine/gpu.h"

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
