/* queues.c - Which async and nowait work is known to precede the directive in hand.  Each queue, and the host, has a
   vector clock.  Queues that share a row count as one, which can only hide a race.  */
#include "libgomp-shim/check/turns.h"

#include <stdlib.h>
#include <sys/param.h>

enum
{
  QUEUES = 61,
  HOST = QUEUES
};

struct work
{
  uint64_t first, last; /* Stamps.  */
  int async;
  const struct site *site;
};

/* The latest stamp of each queue's work that precedes a queue's next work, or the host's.  */
static uint64_t seen[QUEUES + 1][QUEUES];

static struct work *pending; /* In order.  Holds at least all that the host has not waited for.  */
static size_t pending_count, pending_capacity;
static struct work current;

static unsigned
row_of (int async)
{
  return async == acc_async_sync ? HOST : (unsigned)(async + 1) % QUEUES;
}

static void
follow (unsigned later, unsigned earlier)
{
  for (unsigned queue = 0; queue < QUEUES; queue++)
    seen[later][queue] = MAX (seen[later][queue], seen[earlier][queue]);
}

static void
find_oldest_unordered (void)
{
  uint64_t oldest = 0;
  const uint64_t *known = seen[row_of (current.async)];
  for (unsigned queue = 0; pending_count && queue < QUEUES; queue++)
    if (known[queue] < seen[queue][queue] && (!oldest || known[queue] < oldest))
      oldest = MAX (known[queue] + 1, pending[0].first);
  HOOKS.oldest_unordered = oldest;
}

void
check_wait (int queue, int async)
{
  if (!(HOOKS.checks & GCN_CHECK_RACES))
    return;
  pthread_mutex_lock (&items_lock);
  for (unsigned row = 0; row < QUEUES; row++)
    if (queue == EVERY_QUEUE || row == row_of (queue))
      follow (row_of (async), row);
  find_oldest_unordered ();
  pthread_mutex_unlock (&items_lock);
}

void
queues_begin (int async)
{
  if (!(HOOKS.checks & GCN_CHECK_RACES))
    return;
  current = (struct work){ .first = ++HOOKS.clock, .async = async, .site = active_site };
  HOOKS.queued = async != acc_async_sync;
  follow (row_of (async), HOST);
  find_oldest_unordered ();
}

static void
make_room (void)
{
  size_t kept = 0;
  for (size_t i = 0; i < pending_count; i++)
    if (pending[i].last > seen[HOST][row_of (pending[i].async)])
      pending[kept++] = pending[i];
  pending_count = kept;
  pending_capacity = 2 * kept + 16;
  if (!(pending = reallocarray (pending, pending_capacity, sizeof *pending)))
    shim_fatal ("out of host memory");
}

void
queues_end (void)
{
  if (!(HOOKS.checks & GCN_CHECK_RACES) || current.async == acc_async_sync)
    return;
  if (pending_count == pending_capacity)
    make_room ();
  current.last = seen[row_of (current.async)][row_of (current.async)] = HOOKS.clock;
  pending[pending_count++] = current;
}

static int
compare_stamp (const void *key, const void *element)
{
  const uint64_t stamp = *(const uint64_t *)key;
  const struct work *work = element;
  return (stamp > work->last) - (stamp < work->first);
}

static const struct work *
work_at (uint64_t stamp)
{
  static const struct work *latest;
  static uint64_t latest_number;
  if (!latest || latest_number != active_number || compare_stamp (&stamp, latest) != 0)
    latest = pending_count ? bsearch (&stamp, pending, pending_count, sizeof *pending, compare_stamp) : NULL;
  latest_number = active_number;
  return latest;
}

bool
queues_unordered (uint64_t stamp)
{
  const struct work *work = work_at (stamp);
  return work && work->last > seen[row_of (current.async)][row_of (work->async)];
}

const struct site *
queues_site (uint64_t stamp, int *queue)
{
  *queue = work_at (stamp)->async;
  return work_at (stamp)->site;
}

void
queues_access (struct item *item, uint64_t offset, uint64_t size, bool write, const char *verb)
{
  /* A nowait region is mapped before its directive returns.  */
  const bool queued = HOOKS.queued && current.async > FIRST_NOWAIT_QUEUE;
  bool looking = HOOKS.oldest_unordered != 0;
  if (!item->history || !turns_cover_this_thread ())
    return;
  const uint64_t plane = gcn_history_plane (item->label.size), end = offset + size;
  for (uint64_t word = offset & ~UINT64_C (3); word < end && (looking || queued); word += 4)
    {
      const unsigned bytes = (0xf << (MAX (word, offset) - word)) & (0xf >> (word + 4 - MIN (word + 4, end)));
      union gcn_access *written = gcn_history_at (item->history, item->label.size, word);
      for (unsigned reads = 0; looking && reads <= write; reads++)
        {
          const union gcn_access earlier = written[reads * plane];
          looking
              = !(earlier.stamp >= HOOKS.oldest_unordered && earlier.bytes & bytes && queues_unordered (earlier.stamp));
          if (!looking)
            found_transfer_race (item, MAX (word, offset), verb, earlier.stamp, !reads);
        }
      if (queued)
        written[write ? 0 : plane] = (union gcn_access){ .bytes = bytes, .stamp = current.first };
    }
}
