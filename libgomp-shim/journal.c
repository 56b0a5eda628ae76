#include "libgomp-shim/journal.h"

#include "common/clock.h"
#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/profile.h"
#include "libgomp-shim/timeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum
{
  BATCH_SIZE = 256
};

/* So that little is lost from the timeline if the program crashes or is killed.  */
#define LONGEST_DELAY (100 * GCN_MILLISECOND)

struct batch
{
  atomic_uint count;
  uint64_t due_ns;
  LIST_ENTRY (batch) link;
  struct record records[BATCH_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, batch) batches;
static struct batch queued;
static THREAD_LOCAL struct batch *own;
static pthread_key_t owned;
static _Atomic pid_t owner; /* 0 unless open.  */
static bool recording;

/* A forked child may have inherited the lock from a thread that it does not have.  */
static bool
lock_if_open (void)
{
  if (owner != getpid ())
    return false;
  pthread_mutex_lock (&lock);
  if (!owner)
    pthread_mutex_unlock (&lock);
  return owner;
}

static void
pass_on (struct batch *batch)
{
  const unsigned count = batch->count;
  profile_add (batch->records, count);
  if (recording && count)
    timeline_add (batch->records, count);
}

/* Count the record after the last.  True if the batch must now be passed on and restarted.  */
static bool
extend (struct batch *batch)
{
  const unsigned count = atomic_load_explicit (&batch->count, memory_order_relaxed);
  atomic_store_explicit (&batch->count, count + 1, memory_order_release);
  return count + 1 == BATCH_SIZE || batch->records[count].end_ns > batch->due_ns;
}

static void
restart (struct batch *batch)
{
  batch->count = 0;
  batch->due_ns = gcn_now () + LONGEST_DELAY;
}

static void
thread_ends (void *batch)
{
  own = NULL;
  if (!lock_if_open ())
    return;
  pass_on (batch);
  LIST_REMOVE ((struct batch *)batch, link);
  pthread_mutex_unlock (&lock);
  free (batch);
}

void
journal_open (bool with_timeline)
{
  recording = with_timeline;
  if (pthread_key_create (&owned, thread_ends) != 0)
    shim_fatal ("cannot keep a profile for each thread");
  LIST_INSERT_HEAD (&batches, &queued, link);
  owner = getpid ();
}

__attribute__ ((noinline)) static void
thread_starts (void)
{
  own = shim_allocate (sizeof *own);
  pthread_setspecific (owned, own);
  if (!lock_if_open ())
    return;
  LIST_INSERT_HEAD (&batches, own, link);
  pthread_mutex_unlock (&lock);
}

struct record *
journal_next (void)
{
  if (!own)
    thread_starts ();
  return &own->records[atomic_load_explicit (&own->count, memory_order_relaxed)];
}

void
journal_commit (void)
{
  if (!extend (own))
    return;
  const bool open = lock_if_open ();
  if (open)
    pass_on (own);
  restart (own);
  if (open)
    pthread_mutex_unlock (&lock);
}

/* A forked child cannot use a device, so it never gets here.  */
void
journal_add_queued (const struct record *record)
{
  pthread_mutex_lock (&lock);
  queued.records[queued.count] = *record;
  if (owner && extend (&queued))
    {
      pass_on (&queued);
      restart (&queued);
    }
  pthread_mutex_unlock (&lock);
}

bool
journal_close (void)
{
  if (!lock_if_open ())
    return false;
  for (struct batch *batch = LIST_FIRST (&batches); batch; batch = LIST_NEXT (batch, link))
    pass_on (batch);
  owner = 0;
  pthread_mutex_unlock (&lock);
  return true;
}
