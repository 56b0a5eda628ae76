/* One pass of a short loop calls a function that runs for longer than a nest may.  */
#include "check.h"

#include <stdint.h>

#pragma acc routine seq
__attribute__ ((noinline)) static uint32_t
walk (uint32_t state, uint32_t steps)
{
  while (steps-- > 0)
    state = (state ^ state >> 7) * 5 + 1;
  return state;
}

int
main (void)
{
  enum
  {
    COUNT = 40000,
    LONG_ONE = COUNT - 5,
    LONG_WALK = 40000000
  };
  static uint32_t steps[COUNT], ends[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    steps[i] = i == LONG_ONE ? LONG_WALK : 2000;
#pragma acc serial copyin(steps) copyout(ends)
  for (uint32_t i = 0; i < COUNT; i++)
    ends[i] = walk (i, steps[i]);
  CHECK (ends[LONG_ONE] == walk (LONG_ONE, LONG_WALK) && ends[COUNT - 1] == walk (COUNT - 1, 2000));
  return 0;
}
