/* service.c - The thread that moves a device's streams along while no caller does.  It sleeps on their fences only
   while something depends on its promptness.  Otherwise it looks now and then, for output and for work to retire.  */
#include "common/thread.h"
#include "plugin/ending.h"
#include "plugin/work.h"

#include <string.h>

#define MAX_WATCHED 64
#define PRINTING_POLL (GCN_MILLISECOND / 10)
#define QUIET_POLL (4 * GCN_MILLISECOND)
#define WATCH_TIMEOUT (25 * GCN_MILLISECOND)

/* Waking the thread costs the caller a system call, so it stays around between bursts of work.  */
#define IDLE_POLLS 25

struct survey
{
  bool busy, urgent, printing;
  unsigned count;
  struct gcn_fence *fences[MAX_WATCHED];
};

static bool
is_urgent (const struct gcn_stream *stream)
{
  return stream->first && (stream->prompt || stream->blocked || stream->awaited != GCN_NOBODY_WAITS);
}

static void
call (struct gcn_streams *streams)
{
  if (streams->called)
    return;
  streams->called = true;
  if (streams->state == GCN_SERVICE_WATCHING)
    gcn_hsa.signal_store_screlease (streams->bell, 0);
  else
    pthread_cond_signal (&streams->wake);
}

void
gcn_service_notify (struct gcn_stream *stream, bool changed)
{
  struct gcn_streams *streams = stream->streams;
  if ((changed && streams->attending) || (is_urgent (stream) && !stream->attended)
      || (stream->first && streams->state == GCN_SERVICE_SLEEPING) || gcn_ending ())
    call (streams);
}

void
gcn_streams_doze (struct gcn_streams *streams, pthread_cond_t *condition, uint64_t duration)
{
  const struct timespec deadline = gcn_timespec (gcn_now () + duration);
  pthread_cond_clockwait (condition, &streams->lock, CLOCK_MONOTONIC, &deadline);
}

/* Any stream may be the one that an urgent stream is waiting for.  */
static void
survey_streams (struct gcn_streams *streams, struct survey *survey)
{
  for (struct gcn_stream *stream = streams->all; stream; stream = stream->next)
    {
      const struct gcn_work *work = stream->driven ? NULL : stream->first;
      stream->attended = work && is_urgent (stream);
      survey->busy |= stream->first != NULL;
      survey->urgent |= stream->attended;
      if (!work)
        continue;
      survey->printing
          |= work->kind == GCN_WORK_LAUNCH && (work->launch.printed || work->launch.kernel->executable->calls_host);
      struct gcn_fence *fence = gcn_work_fence (work);
      if (fence && !fence->watched && survey->count < MAX_WATCHED)
        survey->fences[survey->count++] = fence;
    }
}

static void
watch (struct gcn_streams *streams, const struct survey *survey, uint64_t timeout)
{
  hsa_signal_t signals[MAX_WATCHED + 1];
  hsa_signal_condition_t conditions[MAX_WATCHED + 1];
  hsa_signal_value_t limits[MAX_WATCHED + 1], value;
  for (unsigned i = 0; i <= survey->count; i++)
    {
      signals[i] = i < survey->count ? gcn_fence_hold (survey->fences[i])->signal : streams->bell;
      conditions[i] = HSA_SIGNAL_CONDITION_LT;
      limits[i] = 1;
    }
  for (unsigned i = 0; i < survey->count; i++)
    survey->fences[i]->watched = true;

  streams->state = GCN_SERVICE_WATCHING;
  pthread_mutex_unlock (&streams->lock);
  gcn_hsa.amd_signal_wait_any (survey->count + 1, signals, conditions, limits, gcn_ticks_in (timeout),
                               HSA_WAIT_STATE_BLOCKED, &value);
  pthread_mutex_lock (&streams->lock);

  if (streams->called)
    gcn_hsa.signal_store_relaxed (streams->bell, 1);
  for (unsigned i = 0; i < survey->count; i++)
    {
      survey->fences[i]->watched = false;
      gcn_fence_release (survey->fences[i]);
    }
}

static void
rest (struct gcn_streams *streams, unsigned *idle_polls)
{
  struct survey survey = { 0 };
  survey_streams (streams, &survey);
  streams->attending = survey.urgent;
  *idle_polls = survey.busy ? 0 : *idle_polls + 1;
  if (survey.urgent && survey.count > 0 && !survey.printing)
    watch (streams, &survey, survey.count < MAX_WATCHED ? WATCH_TIMEOUT : GCN_MILLISECOND);
  else if (*idle_polls <= IDLE_POLLS)
    {
      streams->state = GCN_SERVICE_DOZING;
      gcn_streams_doze (streams, &streams->wake, survey.printing ? PRINTING_POLL : QUIET_POLL);
    }
  else
    {
      streams->state = GCN_SERVICE_SLEEPING;
      pthread_cond_wait (&streams->wake, &streams->lock);
      *idle_polls = 0;
    }
  streams->state = GCN_SERVICE_WORKING;
}

/* Progress in one stream may unblock another.  */
static bool
advance_all (struct gcn_streams *streams)
{
  bool changed = false, urgent = false;
  streams->attending = true;
  for (struct gcn_stream *stream = streams->all; stream; stream = stream->next)
    {
      changed |= stream->first && gcn_work_advance (stream, true);
      urgent |= is_urgent (stream);
    }
  return changed && urgent;
}

static void *
serve (void *data)
{
  struct gcn_streams *streams = data;
  unsigned idle_polls = 0;
  pthread_mutex_lock (&streams->lock);
  while (!streams->stopping && !gcn_ending ())
    {
      streams->called = false;
      if (!advance_all (streams) && !streams->called && !gcn_ending ())
        rest (streams, &idle_polls);
    }
  const bool stopping = streams->stopping;
  for (struct gcn_stream *stream = streams->all; stream; stream = stream->next)
    pthread_cond_broadcast (&stream->arrived);
  pthread_mutex_unlock (&streams->lock);
  if (!stopping)
    gcn_end_now ();
  return NULL;
}

bool
gcn_service_start (struct gcn_streams *streams, struct gcn_error *err)
{
  if (streams->state != GCN_SERVICE_ABSENT)
    return true;
  if (!gcn_hsa_ok (gcn_hsa.signal_create (1, 0, NULL, &streams->bell), "create a signal", err))
    return false;

  const int error = gcn_thread_start (&streams->thread, "gomp-gcn", serve, streams);
  if (error != 0)
    {
      gcn_hsa.signal_destroy (streams->bell);
      return gcn_fail (err, "cannot start a thread for asynchronous work: %s", strerror (error));
    }
  streams->state = GCN_SERVICE_WORKING;
  return true;
}

void
gcn_service_stop (struct gcn_streams *streams)
{
  if (streams->state == GCN_SERVICE_ABSENT || gcn_ending ())
    return;
  streams->stopping = true;
  call (streams);
  pthread_mutex_unlock (&streams->lock);
  pthread_join (streams->thread, NULL);
  pthread_mutex_lock (&streams->lock);
  gcn_hsa.signal_destroy (streams->bell);
  streams->state = GCN_SERVICE_ABSENT;
  streams->stopping = false;
}
