/* Built with Clang, freestanding.  Each lane has its own stack, which it reaches both directly and through pointers.
   The status counts the lanes that found their own data there.  */
#include "standalone.h"

#include <stdint.h>

__attribute__ ((noinline)) static int32_t
descend (volatile int32_t *outer, int32_t depth, int32_t lane)
{
  volatile int8_t small[2] = { (int8_t)-lane, 1 };
  volatile uint8_t unsigned_small = 200;
  volatile int16_t medium = (int16_t)(-300 - lane);
  volatile uint16_t unsigned_medium = 60000;
  volatile int32_t own = *outer + 1;
  *outer = -1;
  const int32_t deepest = depth ? descend (&own, depth - 1, lane) : own;
  const int32_t sum = small[lane & 1] + unsigned_small + medium + unsigned_medium;
  return (own == -1) == (depth > 0) && sum == 59900 - lane + (lane & 1 ? 1 : -lane) ? deepest : -1;
}

KERNEL void
_start (int argc, char **argv, char **envp, int *status)
{
  (void)argv, (void)envp;
  const int32_t lane = THREAD, depth = argc > 1 ? 1000 : lane % 5;
  volatile int32_t first = lane;
  __atomic_fetch_add (status, descend (&first, depth, lane) == lane + depth + 1, __ATOMIC_RELAXED);
}
