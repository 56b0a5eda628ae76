/* target-host.h - Kernels on host threads.  */
#pragma once
#include "vectorised.h"

#include <fenv.h>
#include <omp.h>

enum
{
  SLICES_PER_BARRIER = 16,  /* For each thread.  */
  LANES_AT_ONCE = 16,       /* Between prefetches.  */
  PREFETCH_DISTANCE = 6400, /* Bytes.  */
  SERIAL_COST = 512         /* For less than this a stage, threads cost more than they gain.  */
};

/* More colours make a stronger factorisation, but each ends in a barrier.  */
static inline int32_t
choose_colours (struct extent matrix)
{
  const int32_t affordable = matrix.slices / (SLICES_PER_BARRIER * omp_get_max_threads ());
  return affordable < 16 ? 16 : affordable > 512 ? 512 : affordable;
}

/* A breakdown must come back as a status, even if the program has its threads trap on NaN.  */
#define DEFINE_LAUNCHER_OF(name, call)                                                                                 \
  static void LAUNCHER (name) (const struct name##_args *args, struct schedule schedule)                               \
  {                                                                                                                    \
    const int32_t *bounds = schedule.bounds, stages = schedule.stages;                                                 \
    const int32_t block __attribute__ ((unused)) = schedule.block;                                                     \
    PRAGMA (omp parallel if (costs_more_than (&schedule, SERIAL_COST)))                                                \
    {                                                                                                                  \
      const int traps = fegetexcept () > 0 ? fedisableexcept (FE_ALL_EXCEPT) : 0;                                      \
      for (int32_t i = 0; i < stages; i++)                                                                             \
        {                                                                                                              \
          const int32_t stage = schedule.backward ? stages - 1 - i : i;                                                \
          PRAGMA (omp for schedule (static) nowait)                                                                    \
          for (int32_t item = bounds[stage]; item < bounds[stage + 1]; item++)                                         \
            call;                                                                                                      \
          if (i + 1 < stages)                                                                                          \
            {                                                                                                          \
              PRAGMA (omp barrier)                                                                                     \
            }                                                                                                          \
        }                                                                                                              \
      if (traps && feclearexcept (traps) == 0)                                                                         \
        feenableexcept (traps);                                                                                        \
    }                                                                                                                  \
  }

#define PREFETCH(address, size)                                                                                        \
  for (int64_t line = 0; line < (int64_t)(size); line += 64)                                                           \
  __builtin_prefetch ((const char *)(address) + line)
/* A CPU reads plain CSR best row by row, and without vectors.  */
#define EACH_LANE_AND_ENTRY(l, k, lengths, longest)                                                                    \
  for (int32_t l = 0; l < LANES; l++)                                                                                  \
  PRAGMA (omp simd simdlen (1) safelen (1)) for (int32_t k = 0; k < (lengths)[l]; k++)
