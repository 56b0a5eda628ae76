/* target.h - How kernels are launched: with OpenACC, with OpenMP offloading, or on host threads.  All the solver's
   offload directives for loops, and all its launch sizes, are here.

   A kernel is a function NAME_item (args, item) that one wave or host thread runs.  Its EACH_LANE loops are left to
   the vectoriser.  */
#pragma once
#include "interface.h"

#define PRAGMA(...) _Pragma (#__VA_ARGS__)
#define OUTLINE static __attribute__ ((noinline))

#define EACH_OF(count, l) PRAGMA (GCC ivdep) PRAGMA (GCC unroll 1) for (int32_t l = 0; l < (count); l++)
#define EACH_LANE(l) EACH_OF (LANES, l)
#define UNROLLED(count, i) PRAGMA (GCC unroll 8) for (int32_t i = 0; i < (count); i++)

/* Call FUNCTION (b, ...) with B as a constant.  */
#define WITH_BLOCK_SIZE(b, function, ...)                                                                              \
  (b == 1   ? function (1, __VA_ARGS__)                                                                                \
   : b == 2 ? function (2, __VA_ARGS__)                                                                                \
   : b == 3 ? function (3, __VA_ARGS__)                                                                                \
   : b == 4 ? function (4, __VA_ARGS__)                                                                                \
   : b == 5 ? function (5, __VA_ARGS__)                                                                                \
   : b == 6 ? function (6, __VA_ARGS__)                                                                                \
   : b == 7 ? function (7, __VA_ARGS__)                                                                                \
            : function (8, __VA_ARGS__))

#if defined _OPENACC || defined OFFLOAD_WITH_OPENMP

enum
{
  LANES_AT_ONCE = LANES,
  PREFETCH_DISTANCE = 0,
  WAVES_PER_GROUP = 4,
  MOST_GROUPS_TO_ASK = 8, /* Beyond that the plugin chooses, as it knows the device's size.  */
  SERIAL_COST = 1024      /* For less than this a stage, one wave beats a launch for each stage.  */
};

#ifdef _OPENACC
#define DEVICE_LOOP PRAGMA (acc parallel loop gang worker num_gangs (groups) num_workers (waves) copyin (args[:1]))
#else
extern _Thread_local int current_device;
#define DEVICE_LOOP                                                                                                    \
  PRAGMA (omp target teams distribute parallel for device (current_device) num_teams (groups) thread_limit (waves)     \
          map (to : args[:1]))
#endif

/* More colours make a stronger factorisation, but each is a launch.  */
static inline int32_t
choose_colours (int32_t slices)
{
  (void)slices;
  return 16;
}

/* Each of COUNT waves takes RUN items, which lie STEP apart.  */
struct launch
{
  int32_t first, step, count, run, groups, waves;
};

static inline struct launch
plan_launch (struct schedule *schedule)
{
  const int32_t *bounds = schedule->bounds;
  const int32_t items = bounds[schedule->stages] - bounds[0];
  if ((int64_t)items * schedule->cost <= (int64_t)SERIAL_COST * schedule->stages)
    {
      schedule->stages = 0;
      return (struct launch){
        bounds[0] + (schedule->backward ? items - 1 : 0), schedule->backward ? -1 : 1, 1, items, 1, 1
      };
    }
  schedule->stages--;
  bounds = schedule->backward ? bounds + schedule->stages : schedule->bounds++;
  const int32_t count = bounds[1] - bounds[0], groups = count / WAVES_PER_GROUP + 1;
  return (struct launch){ bounds[0], 1, count, 1, groups > MOST_GROUPS_TO_ASK ? 0 : groups, WAVES_PER_GROUP };
}

#define LAUNCH(item_function)                                                                                          \
  while (schedule.stages > 0)                                                                                          \
    {                                                                                                                  \
      const struct launch launch = plan_launch (&schedule);                                                            \
      int32_t first = launch.first, step = launch.step, count = launch.count, run = launch.run;                        \
      int32_t groups = launch.groups, waves = launch.waves;                                                            \
      DEVICE_LOOP                                                                                                      \
      for (int32_t i = 0; i < count; i++)                                                                              \
        for (int32_t k = 0; k < run; k++)                                                                              \
          item_function (args, first + i + k * step);                                                                  \
    }

#define PREFETCH(address, size) ((void)(address), (void)(size))
#define EACH_LANE_AND_ENTRY(l, k, lengths, longest)                                                                    \
  for (int32_t k = 0; k < (longest); k++)                                                                              \
    EACH_LANE (l)

#else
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
choose_colours (int32_t slices)
{
  const int32_t affordable = slices / (SLICES_PER_BARRIER * omp_get_max_threads ());
  return affordable < 16 ? 16 : affordable > 512 ? 512 : affordable;
}

/* A breakdown must come back as a status, even if the program has its threads trap on NaN.  */
#define LAUNCH(item_function)                                                                                          \
  const int32_t *bounds = schedule.bounds, stages = schedule.stages;                                                   \
  const bool is_large = (int64_t)(bounds[stages] - bounds[0]) * schedule.cost > (int64_t)SERIAL_COST * stages;         \
  PRAGMA (omp parallel if (is_large))                                                                                  \
  {                                                                                                                    \
    const int traps = fegetexcept () > 0 ? fedisableexcept (FE_ALL_EXCEPT) : 0;                                        \
    for (int32_t i = 0; i < stages; i++)                                                                               \
      {                                                                                                                \
        const int32_t stage = schedule.backward ? stages - 1 - i : i;                                                  \
        PRAGMA (omp for schedule (static) nowait)                                                                      \
        for (int32_t item = bounds[stage]; item < bounds[stage + 1]; item++)                                           \
          item_function (args, item);                                                                                  \
        if (i + 1 < stages)                                                                                            \
          {                                                                                                            \
            PRAGMA (omp barrier)                                                                                       \
          }                                                                                                            \
      }                                                                                                                \
    if (traps && feclearexcept (traps) == 0)                                                                           \
      feenableexcept (traps);                                                                                          \
  }

#define PREFETCH(address, size)                                                                                        \
  for (int64_t line = 0; line < (int64_t)(size); line += 64)                                                           \
  __builtin_prefetch ((const char *)(address) + line)
/* A CPU reads plain CSR best row by row, and without vectors.  */
#define EACH_LANE_AND_ENTRY(l, k, lengths, longest)                                                                    \
  for (int32_t l = 0; l < LANES; l++)                                                                                  \
  PRAGMA (omp simd simdlen (1) safelen (1)) for (int32_t k = 0; k < (lengths)[l]; k++)

#endif

/* The including file defines LAUNCHER (name), since offloaded functions need names that are unique in a module.  */
#define DEFINE_LAUNCHER(name)                                                                                          \
  static void LAUNCHER (name) (const struct name##_args *args, struct schedule schedule) { LAUNCH (name##_item) }
#define LAUNCHER_ENTRY(name) .name = LAUNCHER (name),

ROUTINE INLINE void
store_sum (struct sums sums, int32_t which, int32_t item, double value)
{
  sums.values[(int64_t)which * sums.items + item] = value;
}

ROUTINE INLINE int32_t
smaller (int32_t a, int32_t b)
{
  return a < b ? a : b;
}

ROUTINE INLINE int32_t
larger (int32_t a, int32_t b)
{
  return a > b ? a : b;
}
