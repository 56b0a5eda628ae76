/* work.h - The inside of a stream, shared by its interface (stream.c), the code that moves its work along (work.c) and
   the service thread (service.c).  Every function here is called with the streams' lock held.  */
#pragma once
#include "common/shim-hooks.h"
#include "plugin/stream.h"

enum gcn_work_kind
{
  GCN_WORK_LAUNCH,
  GCN_WORK_COPY,
  GCN_WORK_CALL,
  GCN_WORK_FOLLOW
};

struct gcn_work
{
  enum gcn_work_kind kind;
  uint64_t ticket; /* Its position in the stream, from 1.  */
  bool started;
  bool independent; /* A copy that nothing earlier in the stream can observe.  */
  bool early;       /* Such a copy, started out of turn.  */
  struct gcn_work *next;
  struct gcn_event event;
  void (*function) (void *); /* If not NULL, called when the work is done.  */
  void *data;
  union
  {
    struct gcn_launch launch;
    struct gcn_copy copy;
    struct
    {
      const struct gcn_stream *stream;
      uint64_t ticket;
    } followed;
  };
  struct gcn_span download;
  char bytes[]; /* A launch's table, or a snapshot of a copy's source.  */
};

#define GCN_NOBODY_WAITS UINT64_MAX

struct gcn_stream
{
  struct gcn_streams *streams;
  struct gcn_stream *next;
  bool prompt;

  struct gcn_work *first, *last;
  struct gcn_work *blocked; /* The first work that the device cannot yet be trusted to keep in order, or NULL.  */
  uint64_t appended, retired, last_call; /* Tickets.  */
  uint64_t horizon;                      /* The memory's clock when work that might use any block was last appended.  */

  struct gcn_fence_set frontier;  /* What a kernel started now must wait for.  */
  struct gcn_launch *last_launch; /* The newest in flight, or NULL.  */
  struct gcn_fence *last_early;   /* Early copies may overlap, so each waits for the one before.  */

  bool driven;   /* A thread is advancing it, perhaps with the lock dropped.  */
  bool attended; /* The service thread knows that it is urgent.  */
  uint64_t awaited;
  pthread_cond_t arrived; /* RETIRED has reached AWAITED.  */
};

/* Start and retire what can be.  It may drop the lock.  Unless PATIENT, it leaves large copies to another thread.
   False if nothing changed.  */
bool gcn_work_advance (struct gcn_stream *stream, bool patient);

/* What WORK is waiting for on the device, or NULL.  Its stream must not be driven.  */
struct gcn_fence *gcn_work_fence (const struct gcn_work *work);

bool gcn_service_start (struct gcn_streams *streams, struct gcn_error *err);
void gcn_service_stop (struct gcn_streams *streams);

/* Wake the service thread if it now has something to do.  CHANGED says that the caller has advanced STREAM.  */
void gcn_service_notify (struct gcn_stream *stream, bool changed);

/* Wait on CONDITION for at most DURATION.  */
void gcn_streams_doze (struct gcn_streams *streams, pthread_cond_t *condition, uint64_t duration);
