/* stamp.h - The time of an event in a profile: gcn_now, to within some tens of nanoseconds, at half its cost.

   Each thread reads the real clock every 2^18 cycles, and counts cycles in between.  A counter that jumps or changes
   its rate can therefore put a stamp out only by that short interval.  Stamps may step back by their error.  */
#pragma once
#include "common/clock.h"

#include <stdbool.h>

#if defined __x86_64__
struct gcn_stamp_anchor
{
  uint64_t cycles, time;
  uint64_t reach; /* For how many cycles it serves.  */
  uint64_t rate;  /* Nanoseconds in 2^32 cycles.  */
};

__attribute__ ((noinline, unused)) static uint64_t
gcn_stamp_anew (struct gcn_stamp_anchor *anchor)
{
  enum
  {
    REACH = 1 << 18,
    LONGEST_READING = 512
  };
  const uint64_t before = __builtin_ia32_rdtsc (), time = gcn_now (), after = __builtin_ia32_rdtsc ();
  const uint64_t cycles = before + (after - before) / 2, span = cycles - anchor->cycles;
  if (after - before > LONGEST_READING || span < REACH)
    return time;
  const uint64_t rate = (uint64_t)(0x1p32 * (double)(time - anchor->time) / (double)span);
  /* Count cycles only while two intervals in a row agree on their rate.  */
  const bool steady = rate - anchor->rate + rate / 256 < rate / 128;
  *anchor = (struct gcn_stamp_anchor){ cycles, time, steady ? REACH : 0, rate };
  return time;
}

static inline uint64_t
gcn_stamp (void)
{
  static __thread struct gcn_stamp_anchor anchor;
  const uint64_t elapsed = __builtin_ia32_rdtsc () - anchor.cycles;
  return elapsed < anchor.reach ? anchor.time + (elapsed * anchor.rate >> 32) : gcn_stamp_anew (&anchor);
}
#else
#define gcn_stamp gcn_now
#endif
