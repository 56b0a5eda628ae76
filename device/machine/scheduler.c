#include "device/machine/scheduler.h"

#include "device/machine/bell.h"
#include "device/machine/ending.h"

#include <sched.h>
#include <time.h>

#define SPIN_TIME (100 * GCN_MICROSECOND)
#define POLLED_SPIN_TIME (300 * GCN_MICROSECOND)
#define SHORTEST_NAP GCN_MILLISECOND
#define LONGEST_NAP (20 * GCN_MILLISECOND)

enum
{
  MAX_WORKERS = 1024
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t wanted = PTHREAD_COND_INITIALIZER, drained = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD (, channel) channels = TAILQ_HEAD_INITIALIZER (channels);
static pthread_t workers[MAX_WORKERS];
static unsigned worker_count;
static unsigned sleepers, summons; /* Sleeping workers that have not, and that have, been called for.  */
static bool polled, napping, stopping;
static uint64_t last_activity;

/* Workers that will look at every channel before they sleep or start a job.  While there is one, a poke is just a
   ring of the bell.  */
static _Alignas (64) atomic_uint watchers;
static struct bell pokes;

static struct channel *
find_ready (void)
{
  for (struct channel *channel = TAILQ_FIRST (&channels); channel; channel = TAILQ_NEXT (channel, link))
    if (!channel->halted && channel->ops->ready (channel))
      return channel;
  return NULL;
}

static void *work (void *unused);

/* Add a watcher.  */
static void
summon (void)
{
  if (stopping || (!sleepers && worker_count == MAX_WORKERS))
    return;
  watchers++;
  if (sleepers)
    {
      sleepers--;
      summons++;
      pthread_cond_signal (&wanted);
    }
  else
    workers[worker_count++] = start_device_thread (work, "softgcn-queue");
}

static void
serve (struct channel *channel)
{
  uint64_t job;
  if (!channel->ops->take (channel, &job))
    return;
  channel->running++;
  if (--watchers == 0 && ((polled && !napping) || find_ready ()))
    summon ();
  pthread_mutex_unlock (&lock);
  channel->ops->run (channel, job);
  pthread_mutex_lock (&lock);

  /* Count this thread before the host learns of the end, lest its next poke wake another.  */
  watchers++;
  channel->ops->finish (channel, job);
  if (--channel->running == 0 && channel->halted)
    pthread_cond_broadcast (&drained);
}

/* Spin until there may be work.  False if it is time to sleep.  */
static bool
spin (unsigned seen)
{
  const uint64_t now = gcn_now (), deadline = last_activity + (polled ? POLLED_SPIN_TIME : SPIN_TIME);
  if (watchers > 1 || now >= deadline)
    return false;
  pthread_mutex_unlock (&lock);
  /* The host may share this CPU.  With pokes, sleeping gives way to it; but a doorbell must still be watched.  */
  if (polled && bell_rang_here (&pokes))
    sched_yield ();
  const bool again = bell_spin (&pokes, seen, polled ? now : deadline) || polled;
  pthread_mutex_lock (&lock);
  return again;
}

/* Sleep between looks at the doorbells, for a small part of the time that they have been quiet.  */
static void
nap (void)
{
  const uint64_t now = gcn_now (), share = (now - last_activity) / 16;
  const uint64_t end = now + (share < SHORTEST_NAP ? SHORTEST_NAP : share > LONGEST_NAP ? LONGEST_NAP : share);
  const struct timespec until = gcn_timespec (end);
  napping = true;
  pthread_cond_clockwait (&wanted, &lock, CLOCK_MONOTONIC, &until);
  napping = false;
}

static void
rest (void)
{
  watchers--;
  sleepers++;
  /* The first look closes the gap in which a poke still counted on this thread.  */
  while (!summons && !stopping && (watchers || !find_ready ()))
    if (polled && !napping && !TAILQ_EMPTY (&channels))
      nap ();
    else
      pthread_cond_wait (&wanted, &lock);
  if (summons)
    summons--;
  else
    {
      sleepers--;
      watchers++;
    }
}

/* ROCr spins for 200 us before it sleeps and pokes.  A worker on the same CPU sits all that out, at every wait, and
   Linux can leave the pair together for good though another CPU is idle.  So move once after such a poke.  */
static void
leave_host_cpu (unsigned seen)
{
  static unsigned moved_after;
  if (seen == moved_after || !bell_rang_here (&pokes))
    return;
  moved_after = seen;
  cpu_set_t allowed, others;
  if (sched_getaffinity (0, sizeof allowed, &allowed) != 0 || CPU_COUNT (&allowed) < 2)
    return;
  others = allowed;
  CPU_CLR (sched_getcpu (), &others);
  pthread_mutex_unlock (&lock);
  sched_setaffinity (0, sizeof others, &others);
  sched_setaffinity (0, sizeof allowed, &allowed);
  pthread_mutex_lock (&lock);
}

static void *
work (void *unused)
{
  pthread_mutex_lock (&lock);
  while (!stopping)
    {
      const unsigned seen = bell_peek (&pokes);
      if (polled)
        leave_host_cpu (seen);
      struct channel *channel = find_ready ();
      if (channel)
        {
          serve (channel);
          last_activity = gcn_now ();
        }
      else if (!spin (seen))
        rest ();
    }
  pthread_mutex_unlock (&lock);
  return unused;
}

void
scheduler_poke (void)
{
  bell_ring (&pokes);
  if (watchers)
    return;
  pthread_mutex_lock (&lock);
  if (!watchers && find_ready ())
    summon ();
  pthread_mutex_unlock (&lock);
}

void
scheduler_expect (void)
{
  if (watchers)
    return;
  pthread_mutex_lock (&lock);
  last_activity = gcn_now ();
  if (!watchers && !TAILQ_EMPTY (&channels))
    summon ();
  pthread_mutex_unlock (&lock);
}

void
scheduler_add (struct channel *channel)
{
  pthread_mutex_lock (&lock);
  TAILQ_INSERT_TAIL (&channels, channel, link);
  pthread_mutex_unlock (&lock);
  if (polled)
    scheduler_expect ();
}

void
scheduler_remove (struct channel *channel)
{
  pthread_mutex_lock (&lock);
  channel_halt (channel);
  while (channel->running)
    pthread_cond_wait (&drained, &lock);
  TAILQ_REMOVE (&channels, channel, link);
  pthread_mutex_unlock (&lock);
}

void
scheduler_lock (void)
{
  pthread_mutex_lock (&lock);
}

void
scheduler_unlock (void)
{
  pthread_mutex_unlock (&lock);
}

void
scheduler_start (bool is_polled)
{
  polled = is_polled;
}

void
scheduler_stop (void)
{
  pthread_mutex_lock (&lock);
  for (struct channel *channel = TAILQ_FIRST (&channels); channel; channel = TAILQ_NEXT (channel, link))
    channel_halt (channel);
  stopping = true;
  pthread_cond_broadcast (&wanted);
  pthread_mutex_unlock (&lock);
  for (unsigned i = 0; i < worker_count; i++)
    pthread_join (workers[i], NULL);
  watchers = worker_count = sleepers = summons = 0;
  stopping = false;
}
