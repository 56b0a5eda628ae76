/* fence.h - The completion of one kernel or copy: a pooled HSA signal.  Whatever names the signal, a packet or a
   waiting thread, holds a reference, so that it is never reused under them.  Thread-safe.  */
#pragma once
#include "plugin/runtime.h"

#include <pthread.h>

struct gcn_fence
{
  hsa_signal_t signal; /* 1 while pending, 0 when done, negative after a failure.  */
  _Atomic unsigned references;
  const struct gcn_queue *queue; /* Where its kernel went; NULL for a copy.  */
  bool watched;                  /* A thread sleeps on it, and any other would spin.  Under the streams' lock.  */
  struct gcn_fence_pool *pool;
  struct gcn_fence *next;
};

struct gcn_fence_pool
{
  pthread_mutex_t lock;
  struct gcn_fence *idle;
};

/* As many fences as one barrier packet can wait for.  */
#define GCN_MAX_FENCES 5

struct gcn_fence_set
{
  unsigned count;
  struct gcn_fence *fences[GCN_MAX_FENCES];
};

enum gcn_state
{
  GCN_PENDING,
  GCN_DONE,
  GCN_FAILED
};

void gcn_fence_pool_init (struct gcn_fence_pool *pool);
void gcn_fence_pool_clear (struct gcn_fence_pool *pool);

/* A pending fence with one reference.  */
struct gcn_fence *gcn_fence_take (struct gcn_fence_pool *pool, struct gcn_error *err);

/* Both accept NULL.  */
struct gcn_fence *gcn_fence_hold (struct gcn_fence *fence);
void gcn_fence_release (struct gcn_fence *fence);

enum gcn_state gcn_fence_state (const struct gcn_fence *fence);

/* ROCr spins at the start and through the last millisecond of every wait, so a long TIMEOUT is what lets a core rest.
   The wait may end early.  */
#define GCN_LONG_WAIT (100 * GCN_MILLISECOND)
enum gcn_state gcn_fence_wait (const struct gcn_fence *fence, uint64_t timeout);

/* Wait for as long as it takes.  */
enum gcn_state gcn_fence_await (const struct gcn_fence *fence);

/* Drop the fences that are done, and SUPERSEDED, which may be NULL.  */
void gcn_fence_set_prune (struct gcn_fence_set *set, const struct gcn_fence *superseded);

/* Hold and add FENCE, unless it is there or done.  False if there is no room.  */
bool gcn_fence_set_add (struct gcn_fence_set *set, struct gcn_fence *fence);
void gcn_fence_set_clear (struct gcn_fence_set *set);
