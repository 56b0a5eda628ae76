/* vectorised.h - What the targets have in common on which one thread owns all the lanes of an item.  */
#pragma once

enum
{
  THREADS_PER_ITEM = 1,
  THREADS_PER_SUM = 1,
  MARKS_PER_ITEM = 0,
  TILE_BYTES_AT_ONCE = 0,
  MOST_TILES_AT_ONCE = 1
};

#define OUTLINE static __attribute__ ((noinline))
#define LANE_LOOP PRAGMA (GCC ivdep) PRAGMA (GCC unroll 1)
#define NUMBER_LOOP PRAGMA (GCC ivdep)
#define BLOCK_LOOP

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

#define DEFINE_LAUNCHER(name) DEFINE_LAUNCHER_OF (name, name##_item (args, item))
#define DEFINE_BLOCK_LAUNCHER(name) DEFINE_LAUNCHER_OF (name, name##_item (block, args, item))

#define first_lane() 0
#define LOAD_ONCE(address) (*(address))
#define LOAD_AFTER_MARK(address) (*(address))
#define is_solved(relay, position) true
#define announce_slice(relay, slice) ((void)0)
#define pool_sum(value) (value)
#define pool_largest(value) (value)
