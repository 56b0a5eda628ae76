/* target-nvptx.h - Kernels on an NVIDIA GPU, with OpenACC: two warps run an item.

   A kernel is compiled for each block size, with everything inlined and its loops within a block unrolled.  A thread
   then touches its slice buffers only at constant places, and the compiler keeps those in registers.  */
#pragma once
#include "queue.h"

#include <openacc.h>

enum
{
  SLICES_PER_COLOUR = 2800, /* For scalar rows of one entry.  */
  FEWEST_COLOURS = 8,
  MOST_COLOURS = 48,
  ITEMS_PER_GANG = 2,
  THREADS_PER_ITEM = LANES,
  THREADS_PER_SUM = 32, /* A warp.  */
  MARKS_PER_ITEM = THREADS_PER_ITEM / THREADS_PER_SUM,
  TILE_BYTES_AT_ONCE = 200, /* Of each lane.  */
  MOST_TILES_AT_ONCE = 4,
  LANES_AT_ONCE = 1,
  PREFETCH_DISTANCE = 0,
  THREADS_PER_GANG = ITEMS_PER_GANG * THREADS_PER_ITEM
};

#define OUTLINE INLINE
#define LANE_LOOP PRAGMA (GCC unroll 9)
#define NUMBER_LOOP LANE_LOOP
#define BLOCK_LOOP PRAGMA (GCC unroll 65)
#define WITH_BLOCK_SIZE(b, function, ...) function (b, __VA_ARGS__)
#define PREFETCH(address, size) ((void)(address), (void)(size))
#define EACH_LANE_AND_ENTRY(l, k, lengths, longest) for (int32_t k = 0, l = 0; k < (longest); k++)

/* More colours make a stronger factorisation, but one must last as long as a row takes to reach its neighbours.
   Large blocks make it last longer, and long rows make that wait longer.  */
static inline int32_t
choose_colours (struct extent matrix)
{
  const int64_t affordable
      = (int64_t)matrix.slices * matrix.block * matrix.block / SLICES_PER_COLOUR / matrix.row_length + 1;
  return affordable < FEWEST_COLOURS ? FEWEST_COLOURS : affordable > MOST_COLOURS ? MOST_COLOURS : (int32_t)affordable;
}

/* It is volatile so that it stays inside the part of a region that all threads run.  */
#define SPECIAL_REGISTER(name)                                                                                         \
  ({                                                                                                                   \
    uint32_t special;                                                                                                  \
    __asm__ volatile ("mov.u32 %0, %%" name ";" : "=r"(special));                                                      \
    special;                                                                                                           \
  })

ROUTINE INLINE int32_t
first_lane (void)
{
  return (int32_t)(SPECIAL_REGISTER ("tid.x") % LANES);
}

/* The VALUE of the thread whose number differs from this one's in BIT.  */
ROUTINE INLINE double
exchange (double value, int32_t bit)
{
  __asm__ volatile ("{ .reg .b32 low, high; mov.b64 {low, high}, %0; shfl.sync.bfly.b32 low, low, %1, 31, -1;"
                    " shfl.sync.bfly.b32 high, high, %1, 31, -1; mov.b64 %0, {low, high}; }"
                    : "+r"(value)
                    : "r"(bit));
  return value;
}

ROUTINE INLINE double
pool_sum (double value)
{
  LANE_LOOP
  for (int32_t bit = THREADS_PER_SUM / 2; bit > 0; bit /= 2)
    value += exchange (value, bit);
  return value;
}

ROUTINE INLINE double
pool_largest (double value)
{
  for (int32_t bit = THREADS_PER_SUM / 2; bit > 0; bit /= 2)
    {
      const double other = exchange (value, bit);
      value = other > value ? other : value;
    }
  return value;
}

/* ptxas moves ordinary loads about at will, even across a loop that waits.  It keeps these in order.  Those whose SCOPE
   is the gang may be served by its first-level cache.  */
#define LOAD_IN_ORDER(scope, address)                                                                                  \
  ({                                                                                                                   \
    __typeof__ (+*(address)) loaded;                                                                                   \
    __asm__ volatile ("ld.relaxed." scope "%t0 %0, [%1];" : "=r"(loaded) : "r"(address));                              \
    loaded;                                                                                                            \
  })
#define LOAD_ONCE(address) LOAD_IN_ORDER ("gpu", address)
/* No line in the cache is stale: it holds rows of one warp only, which no other reads before their mark is set.  */
#define LOAD_AFTER_MARK(address) LOAD_IN_ORDER ("cta", address)

/* Gangs start in the order of their numbers, so one that is awaited is running or done.  */
ROUTINE INLINE bool
is_solved (struct relay relay, int32_t position)
{
  return LOAD_IN_ORDER ("gpu", relay.marks + (uint32_t)position / THREADS_PER_SUM) == relay.mark;
}

ROUTINE INLINE void
announce_slice (struct relay relay, int32_t slice)
{
  if (!relay.marks)
    return;
  __asm__ volatile ("bar.warp.sync -1;" : : : "memory");
  if (first_lane () % THREADS_PER_SUM == 0)
    __asm__ volatile ("st.release.gpu.u32 [%0], %1;"
                      :
                      : "r"(relay.marks + slice * MARKS_PER_ITEM + first_lane () / THREADS_PER_SUM), "r"(relay.mark)
                      : "memory");
}

/* The turn is the parity of the number of gangs.  */
#define DEFINE_START(name, suffix, call)                                                                               \
  ROUTINE INLINE void LAUNCHER (run_##name##suffix) (void)                                                             \
  {                                                                                                                    \
    const int32_t i = (int32_t)(SPECIAL_REGISTER ("ctaid.x") * ITEMS_PER_GANG + SPECIAL_REGISTER ("tid.x") / LANES);   \
    const int32_t turn = (int32_t)(SPECIAL_REGISTER ("nctaid.x") % 2);                                                 \
    const struct task *task = current_task (turn);                                                                     \
    if (i == 0)                                                                                                        \
      pass_turn (turn);                                                                                                \
    const struct name##_args *args = (const void *)(task + 1);                                                         \
    const int32_t item = task->first + i * task->step;                                                                 \
    if (i < task->count)                                                                                               \
      call;                                                                                                            \
  }                                                                                                                    \
  static void LAUNCHER (start_##name##suffix) (const struct task *task, int32_t turn)                                  \
  {                                                                                                                    \
    const int32_t needed = (task->count - 1) / ITEMS_PER_GANG + 1, gangs = needed + (needed + turn) % 2;               \
    PRAGMA (acc parallel loop vector num_gangs (gangs) vector_length (THREADS_PER_GANG) async (ASYNC_QUEUE))           \
    for (int32_t thread = 0; thread < THREADS_PER_GANG; thread++)                                                      \
      if (acc_on_device (acc_device_nvidia))                                                                           \
        LAUNCHER (run_##name##suffix) ();                                                                              \
  }

#define DEFINE_LAUNCHER(name)                                                                                          \
  DEFINE_START (name, , name##_item (args, item))                                                                      \
  static void LAUNCHER (name) (const struct name##_args *args, struct schedule schedule)                               \
  {                                                                                                                    \
    enqueue (LAUNCHER (start_##name), args, sizeof *args, schedule, false);                                            \
  }

#define BLOCK_SIZES(X, name)                                                                                           \
  X (name, 1) X (name, 2) X (name, 3) X (name, 4) X (name, 5) X (name, 6) X (name, 7) X (name, 8)
#define DEFINE_BLOCK_START(name, b) DEFINE_START (name, b, name##_item (b, args, item))
#define START_ENTRY(name, b) [b] = LAUNCHER (start_##name##b),
#define DEFINE_BLOCK_LAUNCHER(name)                                                                                    \
  BLOCK_SIZES (DEFINE_BLOCK_START, name)                                                                               \
  static void LAUNCHER (name) (const struct name##_args *args, struct schedule schedule)                               \
  {                                                                                                                    \
    static start_function *const starts[] = { BLOCK_SIZES (START_ENTRY, name) };                                       \
    enqueue (starts[schedule.block], args, sizeof *args, schedule, false);                                             \
  }
