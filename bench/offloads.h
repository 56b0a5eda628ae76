/* offloads.h - Keep a benchmark from timing host fallback by mistake.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

static inline bool
regions_offload (void)
{
  int32_t on_device = 0;
#ifdef _OPENACC
#pragma acc serial copyout(on_device)
  on_device = acc_on_device (acc_device_radeon);
#else
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device ();
#endif
  return on_device;
}
