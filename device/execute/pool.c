#include "device/execute/pool.h"
#include "common/clock.h"
#include "common/thread.h"
#include <stdbool.h>

#include <sched.h>
#include <stdlib.h>

enum
{
  /* How long a thread stays awake for what comes next, in nanoseconds.  */
  PATIENCE = 100000
};

/* Held while the pool starts or stops.  */
static pthread_mutex_t membership = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t offered = PTHREAD_COND_INITIALIZER, helper_left = PTHREAD_COND_INITIALIZER;
static struct pool_job *jobs;
static _Atomic uint32_t job_count;
static pthread_t *threads;
static uint32_t users, wanted, started;
static bool stopping;

/* Yielding rather than spinning lets a thread with real work have the core.  */
static void
linger_while (const _Atomic uint32_t *counter, bool zero)
{
  for (const uint64_t end = gcn_now () + PATIENCE; (*counter == 0) == zero && gcn_now () < end;)
    sched_yield ();
}

static void
remove_job (const struct pool_job *job)
{
  for (struct pool_job **link = &jobs; *link; link = &(*link)->next)
    if (*link == job)
      {
        *link = job->next;
        job_count--;
        return;
      }
}

static void *
help (void *unused)
{
  pthread_mutex_lock (&lock);
  for (uint32_t idle_rounds = 0; !stopping;)
    {
      struct pool_job *job = jobs;
      if (job)
        {
          job->helpers++;
          pthread_mutex_unlock (&lock);
          job->work (job);
          pthread_mutex_lock (&lock);
          remove_job (job);
          if (--job->helpers == 0)
            pthread_cond_broadcast (&helper_left);
          idle_rounds = 0;
        }
      else if (idle_rounds++ == 0)
        {
          pthread_mutex_unlock (&lock);
          linger_while (&job_count, true);
          pthread_mutex_lock (&lock);
        }
      else
        pthread_cond_wait (&offered, &lock);
    }
  pthread_mutex_unlock (&lock);
  return unused;
}

void
pool_join (uint32_t thread_count)
{
  pthread_mutex_lock (&membership);
  if (users++ == 0)
    {
      threads = calloc (thread_count + 1, sizeof *threads);
      wanted = threads ? thread_count : 0;
    }
  pthread_mutex_unlock (&membership);
}

void
pool_leave (void)
{
  pthread_mutex_lock (&membership);
  if (--users == 0)
    {
      pthread_mutex_lock (&lock);
      stopping = true;
      pthread_cond_broadcast (&offered);
      pthread_mutex_unlock (&lock);
      while (started > 0)
        pthread_join (threads[--started], NULL);
      free (threads);
      stopping = false;
    }
  pthread_mutex_unlock (&membership);
}

void
pool_offer (struct pool_job *job)
{
  pthread_mutex_lock (&lock);
  job->next = jobs;
  jobs = job;
  job_count++;
  pthread_mutex_unlock (&lock);
}

void
pool_wake (void)
{
  pthread_mutex_lock (&lock);
  while (started < wanted && gcn_thread_start (&threads[started], "softgcn-pool", help, NULL) == 0)
    started++;
  pthread_mutex_unlock (&lock);
  pthread_cond_broadcast (&offered);
}

void
pool_withdraw (struct pool_job *job)
{
  pthread_mutex_lock (&lock);
  remove_job (job);
  pthread_mutex_unlock (&lock);
  if (job->helpers == 0)
    return;

  linger_while (&job->helpers, false);
  pthread_mutex_lock (&lock);
  while (job->helpers > 0)
    pthread_cond_wait (&helper_left, &lock);
  pthread_mutex_unlock (&lock);
}
