#include "plugin/stream.h"

#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/observe.h"
#include "plugin/report.h"
#include "plugin/work.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Each queued region may hold a block of device memory.  */
#define MAX_BACKLOG 16384

#define MAX_SNAPSHOT 4096

void
gcn_streams_init (struct gcn_streams *streams, struct gcn_device *device)
{
  streams->device = device;
  pthread_mutex_init (&streams->lock, NULL);
  pthread_cond_init (&streams->wake, NULL);
}

static void
advance (struct gcn_stream *stream, bool patient)
{
  gcn_service_notify (stream, gcn_work_advance (stream, patient));
}

/* The one fence to wait for if the device has all the work up to TICKET, and nobody sleeps on that fence yet.  */
static struct gcn_fence *
last_fence (const struct gcn_stream *stream, uint64_t ticket)
{
  if (stream->driven || (stream->blocked && stream->blocked->ticket <= ticket))
    return NULL;
  struct gcn_fence *last = NULL;
  for (const struct gcn_work *work = stream->first; work && work->ticket <= ticket; work = work->next)
    {
      struct gcn_fence *fence = gcn_work_fence (work);
      if (fence && gcn_fence_state (fence) == GCN_PENDING)
        last = fence;
    }
  return last && !last->watched ? last : NULL;
}

static void
sleep_on_fence (struct gcn_streams *streams, struct gcn_fence *fence)
{
  gcn_fence_hold (fence)->watched = true;
  pthread_mutex_unlock (&streams->lock);
  gcn_fence_wait (fence, GCN_LONG_WAIT);
  pthread_mutex_lock (&streams->lock);
  fence->watched = false;
  gcn_fence_release (fence);
}

static void
wait_for_ticket (struct gcn_stream *stream, uint64_t ticket)
{
  for (advance (stream, true); stream->retired < ticket && !gcn_ending (); advance (stream, true))
    {
      struct gcn_fence *fence = last_fence (stream, ticket);
      if (fence)
        sleep_on_fence (stream->streams, fence);
      else
        {
          stream->awaited = MIN (stream->awaited, ticket);
          gcn_service_notify (stream, false);
          gcn_streams_doze (stream->streams, &stream->arrived, GCN_LONG_WAIT);
        }
    }
}

void
gcn_streams_drain (struct gcn_streams *streams)
{
  pthread_mutex_lock (&streams->lock);
  for (struct gcn_stream *stream = streams->all; stream; stream = stream->next)
    wait_for_ticket (stream, stream->appended);
  pthread_mutex_unlock (&streams->lock);
}

bool
gcn_streams_catch_up (struct gcn_streams *streams, uint64_t lead)
{
  bool waited = false;
  pthread_mutex_lock (&streams->lock);
  for (struct gcn_stream *stream = streams->all; stream; stream = stream->next)
    if (stream->last_call > stream->retired + lead)
      {
        wait_for_ticket (stream, stream->last_call - lead);
        waited = true;
      }
  pthread_mutex_unlock (&streams->lock);
  return waited;
}

void
gcn_streams_stop (struct gcn_streams *streams)
{
  pthread_mutex_lock (&streams->lock);
  gcn_service_stop (streams);
  pthread_mutex_unlock (&streams->lock);
}

void
gcn_streams_clear (struct gcn_streams *streams)
{
  pthread_mutex_lock (&streams->lock);
  while (streams->all)
    {
      struct gcn_stream *stream = streams->all;
      streams->all = stream->next;
      pthread_cond_destroy (&stream->arrived);
      free (stream);
    }
  memset ((void *)streams->nowait, 0, sizeof streams->nowait);
  pthread_mutex_unlock (&streams->lock);
}

static struct gcn_stream *
create (struct gcn_streams *streams, bool prompt, struct gcn_error *err)
{
  if (!gcn_service_start (streams, err))
    return NULL;
  struct gcn_stream *stream = gcn_new (sizeof *stream);
  stream->streams = streams;
  stream->prompt = prompt;
  stream->awaited = GCN_NOBODY_WAITS;
  pthread_cond_init (&stream->arrived, NULL);
  stream->next = streams->all;
  streams->all = stream;
  return stream;
}

struct gcn_stream *
gcn_stream_create (struct gcn_streams *streams, struct gcn_error *err)
{
  pthread_mutex_lock (&streams->lock);
  struct gcn_stream *stream = create (streams, false, err);
  pthread_mutex_unlock (&streams->lock);
  return stream;
}

static uint64_t
backlog (const struct gcn_stream *stream)
{
  return stream ? stream->appended - stream->retired : 0;
}

static struct gcn_work *
new_work (enum gcn_work_kind kind, size_t bytes, void (*function) (void *), void *data)
{
  struct gcn_work *work = gcn_new (sizeof *work + bytes);
  work->kind = kind;
  work->function = function;
  work->data = data;
  return work;
}

/* A callback uses no device memory, and independent copies are kept in order among themselves.  */
static void
append (struct gcn_stream *stream, struct gcn_work *work)
{
  work->ticket = ++stream->appended;
  *(stream->first ? &stream->last->next : &stream->first) = work;
  stream->last = work;
  if (!stream->blocked)
    stream->blocked = work;
  if (work->kind == GCN_WORK_CALL)
    stream->last_call = work->ticket;
  else if (!work->independent)
    stream->horizon = stream->streams->device->memory.clock;
  advance (stream, false);
}

static struct gcn_work *
new_launch (const struct gcn_launch *launch, void (*done) (void *), void *data)
{
  struct gcn_work *work = new_work (GCN_WORK_LAUNCH, launch->table_size, done, data);
  work->launch = *launch;
  if (launch->host_table)
    work->launch.host_table = memcpy (work->bytes, launch->host_table, launch->table_size);
  gcn_early_writes_settle (&launch->kernel->executable->device->early_writes);
  return work;
}

/* The caller of a copy is not made to wait, as it holds libgomp's lock of the device.  */
static void
append_launch (struct gcn_stream *stream, struct gcn_work *work)
{
  work->event = gcn_event_for_launch (&work->launch, stream);
  gcn_event_begin (&work->event);
  append (stream, work);
  if (backlog (stream) > MAX_BACKLOG)
    wait_for_ticket (stream, stream->appended - MAX_BACKLOG / 2);
}

void
gcn_stream_launch (struct gcn_stream *stream, const struct gcn_launch *launch)
{
  struct gcn_work *work = new_launch (launch, NULL, NULL);
  pthread_mutex_lock (&stream->streams->lock);
  append_launch (stream, work);
  pthread_mutex_unlock (&stream->streams->lock);
}

bool
gcn_streams_launch_nowait (struct gcn_streams *streams, const struct gcn_launch *launch, void (*done) (void *),
                           void *data, struct gcn_error *err)
{
  struct gcn_work *work = new_launch (launch, done, data);
  pthread_mutex_lock (&streams->lock);
  struct gcn_stream **best = &streams->nowait[0];
  for (size_t i = 1; i < GCN_NOWAIT_STREAMS && backlog (*best) > 0; i++)
    if (backlog (streams->nowait[i]) < backlog (*best))
      best = &streams->nowait[i];
  if (!*best)
    *best = create (streams, true, err);
  struct gcn_stream *stream = *best;
  if (stream)
    append_launch (stream, work);
  else
    free (work);
  pthread_mutex_unlock (&streams->lock);
  return stream != NULL;
}

/* libgomp 12 passes a region's firstprivate variables by their addresses, and the program goes on to change them.  So a
   small source is read at once, unless queued work has yet to write it.

   No earlier work can know of a block that was allocated after it was queued.  That is how those variables reach the
   device without waiting for the kernel before.  */
void
gcn_stream_copy (struct gcn_stream *stream, const struct gcn_copy *copy)
{
  const bool upload = copy->direction == GCN_TO_DEVICE;
  const bool snapshot = upload && copy->size > 0 && copy->size <= MAX_SNAPSHOT;
  struct gcn_work *work = new_work (GCN_WORK_COPY, snapshot ? copy->size : 0, NULL, NULL);
  const uintptr_t source = (uintptr_t)copy->source, destination = (uintptr_t)copy->destination;
  work->copy = *copy;
  work->download = (struct gcn_span){ .start = destination, .end = destination + copy->size };
  work->event = gcn_event_for_copy (copy, stream);
  gcn_event_begin (&work->event);
  gcn_early_writes_settle (&copy->device->early_writes);
  struct gcn_block_info block;
  const bool small
      = upload && gcn_copy_is_one_piece (copy) && gcn_memory_find (&copy->device->memory, copy->destination, &block);

  struct gcn_streams *streams = stream->streams;
  pthread_mutex_lock (&streams->lock);
  if (snapshot && !gcn_spans_overlap (streams->downloads, source, source + copy->size))
    work->copy.source = memcpy (work->bytes, copy->source, copy->size);
  if (copy->direction == GCN_FROM_DEVICE)
    gcn_spans_add (&streams->downloads, &work->download);
  work->independent = small && block.born > stream->horizon;
  append (stream, work);
  pthread_mutex_unlock (&streams->lock);
}

void
gcn_stream_call (struct gcn_stream *stream, void (*function) (void *), void *data)
{
  struct gcn_work *work = new_work (GCN_WORK_CALL, 0, function, data);
  pthread_mutex_lock (&stream->streams->lock);
  append (stream, work);
  pthread_mutex_unlock (&stream->streams->lock);
}

void
gcn_stream_follow (struct gcn_stream *stream, struct gcn_stream *other)
{
  pthread_mutex_lock (&stream->streams->lock);
  if (other != stream && other->first)
    {
      struct gcn_work *work = new_work (GCN_WORK_FOLLOW, 0, NULL, NULL);
      work->followed.stream = other;
      work->followed.ticket = other->appended;
      append (stream, work);
    }
  pthread_mutex_unlock (&stream->streams->lock);
}

bool
gcn_stream_idle (struct gcn_stream *stream)
{
  pthread_mutex_lock (&stream->streams->lock);
  advance (stream, false);
  const bool idle = !stream->first;
  pthread_mutex_unlock (&stream->streams->lock);
  return idle;
}

void
gcn_stream_wait (struct gcn_stream *stream)
{
  pthread_mutex_lock (&stream->streams->lock);
  wait_for_ticket (stream, stream->appended);
  pthread_mutex_unlock (&stream->streams->lock);
}
