/* target-amdgcn.h - Kernels on an AMD GPU, with OpenACC or OpenMP: a wave runs an item.  */
#pragma once
#include "queue.h"
#include "vectorised.h"

enum
{
  COLOURS = 16, /* More make a stronger factorisation, but each is a launch.  */
  WAVES_PER_GROUP = 4,
  MOST_GROUPS_TO_ASK = 8, /* Beyond that the plugin chooses, as it knows the device's size.  */
  SERIAL_COST = 1024,     /* For less than this a stage, one wave beats a launch for each stage.  */
  LANES_AT_ONCE = LANES,
  PREFETCH_DISTANCE = 0
};

#ifdef _OPENACC
#define DEVICE_REGION PRAGMA (acc parallel num_gangs (groups) num_workers (waves) async (ASYNC_QUEUE))
#define DEVICE_LOOP PRAGMA (acc loop gang worker)
#else
#define DEVICE_REGION PRAGMA (omp target teams device (current_device) num_teams (groups) thread_limit (waves))
#define DEVICE_LOOP PRAGMA (omp distribute parallel for)
#endif

static inline int32_t
choose_colours (struct extent matrix)
{
  (void)matrix;
  return COLOURS;
}

#define REGION(name, call, turn)                                                                                       \
  { DEVICE_REGION{ const struct task *own = current_task (turn);                                                       \
  const struct name##_args *args = (const void *)(own + 1);                                                            \
  const int32_t first = own->first, step = own->step, count = own->count, run = own->run;                              \
  const int32_t block __attribute__ ((unused)) = own->block;                                                           \
  DEVICE_LOOP                                                                                                          \
  for (int32_t i = 0; i < count; i++)                                                                                  \
    {                                                                                                                  \
      if (i == 0)                                                                                                      \
        pass_turn (turn);                                                                                              \
      for (int32_t k = 0, item = first + i * step; k < run; k++, item += step)                                         \
        call;                                                                                                          \
    }                                                                                                                  \
  }                                                                                                                    \
  }

/* There is a region for either turn.  */
#define DEFINE_LAUNCHER_OF(name, call)                                                                                 \
  static void LAUNCHER (start_##name) (const struct task *task, int32_t turn)                                          \
  {                                                                                                                    \
    const int32_t needed = task->count / WAVES_PER_GROUP + 1, groups = needed > MOST_GROUPS_TO_ASK ? 0 : needed;       \
    const int32_t waves = task->count > 1 ? WAVES_PER_GROUP : 1;                                                       \
    if (turn)                                                                                                          \
      REGION (name, call, 1)                                                                                           \
    else                                                                                                               \
      REGION (name, call, 0)                                                                                           \
  }                                                                                                                    \
  static void LAUNCHER (name) (const struct name##_args *args, struct schedule schedule)                               \
  {                                                                                                                    \
    enqueue (LAUNCHER (start_##name), args, sizeof *args, schedule, !costs_more_than (&schedule, SERIAL_COST));        \
  }

#define PREFETCH(address, size) ((void)(address), (void)(size))
#define EACH_LANE_AND_ENTRY(l, k, lengths, longest)                                                                    \
  for (int32_t k = 0; k < (longest); k++)                                                                              \
    EACH_LANE (l)
