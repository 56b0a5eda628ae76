#include "plugin/fence.h"

#include "plugin/report.h"

#include <stdlib.h>

void
gcn_fence_pool_init (struct gcn_fence_pool *pool)
{
  pthread_mutex_init (&pool->lock, NULL);
}

static struct gcn_fence *
pop_idle (struct gcn_fence_pool *pool)
{
  pthread_mutex_lock (&pool->lock);
  struct gcn_fence *fence = pool->idle;
  if (fence)
    pool->idle = fence->next;
  pthread_mutex_unlock (&pool->lock);
  return fence;
}

void
gcn_fence_pool_clear (struct gcn_fence_pool *pool)
{
  for (struct gcn_fence *fence; (fence = pop_idle (pool));)
    {
      gcn_hsa.signal_destroy (fence->signal);
      free (fence);
    }
}

struct gcn_fence *
gcn_fence_take (struct gcn_fence_pool *pool, struct gcn_error *err)
{
  struct gcn_fence *fence = pop_idle (pool);
  if (fence)
    gcn_hsa.signal_store_relaxed (fence->signal, 1);
  else
    {
      hsa_signal_t signal;
      if (!gcn_hsa_ok (gcn_hsa.signal_create (1, 0, NULL, &signal), "create a signal", err))
        return NULL;
      fence = gcn_new (sizeof *fence);
      fence->signal = signal;
      fence->pool = pool;
    }
  fence->references = 1;
  fence->queue = NULL;
  return fence;
}

struct gcn_fence *
gcn_fence_hold (struct gcn_fence *fence)
{
  if (fence)
    fence->references++;
  return fence;
}

void
gcn_fence_release (struct gcn_fence *fence)
{
  if (!fence || --fence->references > 0)
    return;
  struct gcn_fence_pool *pool = fence->pool;
  pthread_mutex_lock (&pool->lock);
  fence->next = pool->idle;
  pool->idle = fence;
  pthread_mutex_unlock (&pool->lock);
}

static enum gcn_state
state_of (hsa_signal_value_t value)
{
  if (value > 0)
    return GCN_PENDING;
  return value == 0 ? GCN_DONE : GCN_FAILED;
}

enum gcn_state
gcn_fence_state (const struct gcn_fence *fence)
{
  return state_of (gcn_hsa.signal_load_scacquire (fence->signal));
}

enum gcn_state
gcn_fence_wait (const struct gcn_fence *fence, uint64_t timeout)
{
  return state_of (gcn_hsa.signal_wait_scacquire (fence->signal, HSA_SIGNAL_CONDITION_LT, 1, gcn_ticks_in (timeout),
                                                  HSA_WAIT_STATE_BLOCKED));
}

enum gcn_state
gcn_fence_await (const struct gcn_fence *fence)
{
  enum gcn_state state;
  while ((state = gcn_fence_wait (fence, GCN_LONG_WAIT)) == GCN_PENDING)
    ;
  return state;
}

void
gcn_fence_set_prune (struct gcn_fence_set *set, const struct gcn_fence *superseded)
{
  unsigned kept = 0;
  for (unsigned i = 0; i < set->count; i++)
    if (gcn_fence_state (set->fences[i]) == GCN_DONE || set->fences[i] == superseded)
      gcn_fence_release (set->fences[i]);
    else
      set->fences[kept++] = set->fences[i];
  set->count = kept;
}

bool
gcn_fence_set_add (struct gcn_fence_set *set, struct gcn_fence *fence)
{
  if (gcn_fence_state (fence) == GCN_DONE)
    return true;
  for (unsigned i = 0; i < set->count; i++)
    if (set->fences[i] == fence)
      return true;
  if (set->count == GCN_MAX_FENCES)
    return false;
  set->fences[set->count++] = gcn_fence_hold (fence);
  return true;
}

void
gcn_fence_set_clear (struct gcn_fence_set *set)
{
  while (set->count > 0)
    gcn_fence_release (set->fences[--set->count]);
}
