/* stream.h - Ordered sequences of asynchronous work: OpenACC's queues, and OpenMP's "nowait" regions.

   Work goes to the device as soon as signals and barrier packets can keep it in order there, and is retired in order on
   the host.  Whichever thread calls in does what it can of both; one service thread for each device does the rest.  A
   failure or a kernel's exit stops all streams, since the program is then ending.  Thread-safe.  */
#pragma once
#include "plugin/copy.h"
#include "plugin/launch.h"
#include "plugin/spans.h"

#define GCN_NOWAIT_STREAMS 32

struct gcn_stream;

enum gcn_service_state
{
  GCN_SERVICE_ABSENT,
  GCN_SERVICE_WORKING,
  GCN_SERVICE_DOZING,   /* It will look again soon.  */
  GCN_SERVICE_SLEEPING, /* It must be woken.  */
  GCN_SERVICE_WATCHING  /* It waits for fences, and for the bell.  */
};

struct gcn_streams
{
  struct gcn_device *device;
  pthread_mutex_t lock;   /* Guards all of this, and every stream.  */
  struct gcn_stream *all; /* Only grows, until the device is closed.  */
  struct gcn_stream *nowait[GCN_NOWAIT_STREAMS];
  struct gcn_span *downloads;              /* What unfinished copies will write on the host.  */
  unsigned launches, copies, early_copies; /* In flight.  */

  pthread_t thread;
  enum gcn_service_state state;
  bool called, stopping;
  bool attending; /* Some stream needed prompt service at the last look.  */
  pthread_cond_t wake;
  hsa_signal_t bell;
};

void gcn_streams_init (struct gcn_streams *streams, struct gcn_device *device);

/* Wait until all streams are empty, or the program is ending.  */
void gcn_streams_drain (struct gcn_streams *streams);

/* libgomp gives a queued region its memory at once, and frees that in a callback.  Wait until no stream has a callback
   beyond its first LEAD operations.  False if there was nothing to wait for.  */
bool gcn_streams_catch_up (struct gcn_streams *streams, uint64_t lead);

/* Stop the service thread.  */
void gcn_streams_stop (struct gcn_streams *streams);

/* Free the streams, which must be empty and stopped.  */
void gcn_streams_clear (struct gcn_streams *streams);

/* The stream lasts until the device is closed.  */
struct gcn_stream *gcn_stream_create (struct gcn_streams *streams, struct gcn_error *err);

/* Run LAUNCH on the least busy of a few streams of its own, and call DONE promptly when it has finished.  */
bool gcn_streams_launch_nowait (struct gcn_streams *streams, const struct gcn_launch *launch, void (*done) (void *),
                                void *data, struct gcn_error *err);

/* These append work.  A launch takes a copy of its host table.  Only a launch can block, and only behind a backlog of
   thousands.  */
void gcn_stream_launch (struct gcn_stream *stream, const struct gcn_launch *launch);
void gcn_stream_copy (struct gcn_stream *stream, const struct gcn_copy *copy);
void gcn_stream_call (struct gcn_stream *stream, void (*function) (void *), void *data);

/* Make later work on STREAM wait for what is on OTHER now.  */
void gcn_stream_follow (struct gcn_stream *stream, struct gcn_stream *other);

bool gcn_stream_idle (struct gcn_stream *stream);

/* Wait for what is on STREAM now, or until the program is ending.  */
void gcn_stream_wait (struct gcn_stream *stream);
