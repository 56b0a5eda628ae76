#include "plugin/work.h"

#include "plugin/ending.h"
#include "plugin/observe.h"

#include <stdlib.h>

/* Work in flight holds pinned memory and signals, so there is a limit for each device.  A stream with nothing in flight
   may go beyond it, so that one busy stream does not shut the others out.  */
#define MAX_LAUNCHES 128
#define MAX_FIRST_LAUNCHES 240
#define MAX_COPIES 16
#define MAX_EARLY_COPIES 512

/* Failures are rare and end the program, so they pass for work that cannot go on.  */
static bool
succeeded (enum gcn_state state, const struct gcn_error *err)
{
  if (state == GCN_FAILED)
    gcn_end_with_error (err);
  return state == GCN_DONE;
}

static bool
start_launch (struct gcn_stream *stream, struct gcn_work *work)
{
  struct gcn_launch *launch = &work->launch;
  if (stream->streams->launches >= (work == stream->first ? MAX_FIRST_LAUNCHES : MAX_LAUNCHES))
    return false;
  struct gcn_error err;
  gcn_fence_set_prune (&stream->frontier, NULL);
  launch->after = stream->frontier;
  launch->stream = stream;
  if (!succeeded (gcn_launch_start (launch, stream->last_launch, &err), &err))
    return false;
  stream->frontier = (struct gcn_fence_set){ 1, { gcn_fence_hold (launch->fence) } };
  stream->last_launch = launch;
  stream->streams->launches++;
  work->started = true;
  return true;
}

/* Reading the source now is sound too: a copy that writes host memory blocks the stream until it is retired.  */
static bool
start_early_copy (struct gcn_stream *stream, struct gcn_work *work)
{
  gcn_fence_set_prune (&stream->frontier, NULL);
  if (stream->streams->early_copies >= MAX_EARLY_COPIES || stream->frontier.count == GCN_MAX_FENCES)
    return false;
  struct gcn_error err;
  work->copy.after = gcn_fence_hold (stream->last_early);
  gcn_event_start (&work->event);
  if (!succeeded (gcn_copy_start (&work->copy, &err) ? GCN_DONE : GCN_FAILED, &err))
    return false;
  gcn_fence_set_prune (&stream->frontier, stream->last_early);
  gcn_fence_set_add (&stream->frontier, gcn_copy_fence (&work->copy));
  gcn_fence_release (stream->last_early);
  stream->last_early = gcn_fence_hold (gcn_copy_fence (&work->copy));
  stream->streams->early_copies++;
  work->started = work->early = true;
  return true;
}

static bool
has_arrived (const struct gcn_work *follow)
{
  return follow->followed.stream->retired >= follow->followed.ticket;
}

/* The device can do the waiting if the other stream's frontier stands for exactly the work to be followed.  */
static bool
start_following (struct gcn_stream *stream, const struct gcn_work *work)
{
  const struct gcn_stream *other = work->followed.stream;
  if (has_arrived (work))
    return true;
  if (other->blocked || other->appended != work->followed.ticket)
    return false;
  gcn_fence_set_prune (&stream->frontier, NULL);
  for (unsigned i = 0; i < other->frontier.count; i++)
    if (!gcn_fence_set_add (&stream->frontier, other->frontier.fences[i]))
      return false;
  return true;
}

/* True if the work after WORK may be started too.  */
static bool
pass (struct gcn_stream *stream, struct gcn_work *work)
{
  switch (work->kind)
    {
    case GCN_WORK_LAUNCH:
      return start_launch (stream, work);
    case GCN_WORK_COPY:
      return work->independent && !work->started && start_early_copy (stream, work);
    case GCN_WORK_FOLLOW:
      return start_following (stream, work);
    default:
      return true;
    }
}

/* Pinning and staging take time, so the lock is dropped for them.  */
static bool
move_copy (struct gcn_stream *stream, struct gcn_work *work, bool patient, bool *changed)
{
  struct gcn_streams *streams = stream->streams;
  const bool starting = !work->started;
  const struct gcn_fence *fence = gcn_work_fence (work);
  if ((starting && streams->copies >= MAX_COPIES) || (!patient && work->copy.size > GCN_SMALL_COPY)
      || (fence && gcn_fence_state (fence) == GCN_PENDING))
    return false;
  if (starting)
    {
      streams->copies++;
      work->started = true;
      gcn_event_start (&work->event);
    }

  struct gcn_error err;
  pthread_mutex_unlock (&streams->lock);
  const enum gcn_state state
      = starting && !gcn_copy_start (&work->copy, &err) ? GCN_FAILED : gcn_copy_advance (&work->copy, &err);
  pthread_mutex_lock (&streams->lock);
  *changed = true;
  if (!succeeded (state, &err))
    return false;
  --*(work->early ? &streams->early_copies : &streams->copies);
  if (work->copy.direction == GCN_FROM_DEVICE)
    gcn_spans_remove (&streams->downloads, &work->download);
  gcn_event_end (&work->event, NULL);
  return true;
}

/* A caller that is only queueing work may hold libgomp's locks, so it leaves reverse offloads to another thread.  */
static bool
poll_launch (struct gcn_stream *stream, struct gcn_work *work, bool patient, bool *changed)
{
  if (!work->started)
    return false;
  if (patient && gcn_launch_has_request (&work->launch))
    {
      pthread_mutex_unlock (&stream->streams->lock);
      gcn_launch_serve_request (&work->launch);
      pthread_mutex_lock (&stream->streams->lock);
      *changed = true;
    }
  struct gcn_error err;
  if (!succeeded (gcn_launch_poll (&work->launch, &err), &err))
    return false;
  if (stream->last_launch == &work->launch)
    stream->last_launch = NULL;
  stream->streams->launches--;
  gcn_event_end (&work->event, &work->launch);
  return !gcn_ending ();
}

/* WORK is first in its stream.  */
static bool
complete (struct gcn_stream *stream, struct gcn_work *work, bool patient, bool *changed)
{
  switch (work->kind)
    {
    case GCN_WORK_LAUNCH:
      return poll_launch (stream, work, patient, changed);
    case GCN_WORK_COPY:
      return move_copy (stream, work, patient, changed);
    case GCN_WORK_FOLLOW:
      return has_arrived (work);
    default:
      return true;
    }
}

/* The callbacks are libgomp's, and may come back into the plugin.  */
static void
retire (struct gcn_stream *stream, struct gcn_work *work)
{
  if (work->function)
    {
      pthread_mutex_unlock (&stream->streams->lock);
      gcn_call_unprofiled (work->function, work->data);
      pthread_mutex_lock (&stream->streams->lock);
    }
  if (stream->blocked == work)
    stream->blocked = work->next;
  stream->first = work->next;
  stream->retired = work->ticket;
  free (work);
  if (!stream->first)
    {
      gcn_fence_set_clear (&stream->frontier);
      gcn_fence_release (stream->last_early);
      stream->last_early = NULL;
    }
  if (stream->retired >= stream->awaited)
    {
      stream->awaited = GCN_NOBODY_WAITS;
      pthread_cond_broadcast (&stream->arrived);
    }
}

bool
gcn_work_advance (struct gcn_stream *stream, bool patient)
{
  if (stream->driven)
    return false;
  stream->driven = true;
  bool changed = false;
  while (stream->first && !gcn_ending ())
    {
      if (stream->blocked && pass (stream, stream->blocked))
        stream->blocked = stream->blocked->next;
      else if (!gcn_ending () && complete (stream, stream->first, patient, &changed))
        retire (stream, stream->first);
      else
        break;
      changed = true;
    }
  stream->driven = false;
  return changed;
}

struct gcn_fence *
gcn_work_fence (const struct gcn_work *work)
{
  if (!work->started)
    return NULL;
  return work->kind == GCN_WORK_LAUNCH ? work->launch.fence : gcn_copy_fence (&work->copy);
}
