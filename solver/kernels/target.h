/* target.h - What kernels are written with.  Each target's header has its launch sizes and all its directives.

   A kernel is a function NAME_item (args, item), or NAME_item (block size, args, item).  An item has 64 lanes.  A host
   thread or an AMD wave owns them all, and leaves its EACH_LANE loops to the vectoriser.  An NVIDIA thread owns one,
   the first_lane (): there those loops run once, and pointers into slices start at that lane.

   A target defines:
     THREADS_PER_ITEM, first_lane                      how threads share an item
     THREADS_PER_SUM, pool_sum, pool_largest           and how they join their results
     MARKS_PER_ITEM, is_solved, announce_slice         a relay
     choose_colours                                    of a factorisation
     LANES_AT_ONCE, PREFETCH_DISTANCE, PREFETCH        how a CPU streams tiles
     *_AT_ONCE, LOAD_ONCE, LOAD_AFTER_MARK             how a thread with one lane does
     LANE_LOOP, NUMBER_LOOP, BLOCK_LOOP                pragmas for loops over lanes, short ones, and those in a block
     OUTLINE, WITH_BLOCK_SIZE, EACH_LANE_AND_ENTRY     the shape of the code
     DEFINE_LAUNCHER, DEFINE_BLOCK_LAUNCHER

   The including file defines LAUNCHER (name), since offloaded functions need names that are unique in a module.  */
#pragma once
#include "interface.h"

#define PRAGMA(...) _Pragma (#__VA_ARGS__)

#if defined FOR_NVPTX
#include "target-nvptx.h"
#elif defined FOR_AMDGCN
#include "target-amdgcn.h"
#else
#include "target-host.h"
#endif

enum
{
  OWN_LANES = LANES / THREADS_PER_ITEM,
  SUMS_PER_ITEM = THREADS_PER_ITEM / THREADS_PER_SUM
};

#define EACH_OF(count, l) LANE_LOOP for (int32_t l = 0; l < (count); l++)
#define EACH_LANE(l) EACH_OF (OWN_LANES, l)
/* The thread's share of COUNT adjacent numbers, counted from its first lane.  */
#define EACH_SHARED(count, e) LANE_LOOP for (int32_t e = 0; e < (count); e += THREADS_PER_ITEM)
#define EACH_IN_BLOCK(from, b, i) BLOCK_LOOP for (int32_t i = (from); i < (b); i++)
#define UNROLLED(count, i) PRAGMA (GCC unroll 8) for (int32_t i = 0; i < (count); i++)
#define LAUNCHER_ENTRY(name) .name = LAUNCHER (name),

/* The thread's lanes in row ROW of an array whose rows have 64 numbers.  */
ROUTINE INLINE int32_t *
lanes_of (const int32_t *array, int64_t row)
{
  return (int32_t *)array + row * LANES + first_lane ();
}

ROUTINE INLINE void
store_pooled (struct sums sums, int32_t which, int32_t item, double value)
{
  if (first_lane () % THREADS_PER_SUM == 0)
    sums.values[(int64_t)which * sums.length + item * SUMS_PER_ITEM + first_lane () / THREADS_PER_SUM] = value;
}

/* All the threads of an item must call this.  */
ROUTINE INLINE void
store_sum (struct sums sums, int32_t which, int32_t item, double value)
{
  store_pooled (sums, which, item, pool_sum (value));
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
