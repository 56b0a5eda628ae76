/* clock.h - Times, deadlines and durations, all in nanoseconds of CLOCK_MONOTONIC.  */
#pragma once
#include <stdint.h>
#include <time.h>

#define GCN_MICROSECOND UINT64_C (1000)
#define GCN_MILLISECOND (1000 * GCN_MICROSECOND)
#define GCN_SECOND (1000 * GCN_MILLISECOND)

static inline uint64_t
gcn_read_clock (clockid_t clock)
{
  struct timespec now;
  clock_gettime (clock, &now);
  return (uint64_t)now.tv_sec * GCN_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t
gcn_now (void)
{
  return gcn_read_clock (CLOCK_MONOTONIC);
}

static inline struct timespec
gcn_timespec (uint64_t time)
{
  return (struct timespec){ (time_t)(time / GCN_SECOND), (long)(time % GCN_SECOND) };
}
