#include "device/space/grace.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct deferred
{
  struct deferred *next;
  uint64_t ticket;
  void (*release) (void *);
  void *object;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct grace_reader *readers;
static struct deferred *oldest, **newest_link = &oldest;
static uint64_t next_ticket;

void
grace_enter (struct grace_reader *reader)
{
  pthread_mutex_lock (&lock);
  *reader = (struct grace_reader){ .next = readers, .since = next_ticket };
  readers = reader;
  pthread_mutex_unlock (&lock);
}

/* Unlink the entries that were made before any present reader entered.  */
static struct deferred *
take_due (void)
{
  uint64_t horizon = UINT64_MAX;
  for (const struct grace_reader *reader = readers; reader; reader = reader->next)
    if (reader->since < horizon)
      horizon = reader->since;

  struct deferred *due = oldest, **end = &due;
  while (*end && (*end)->ticket < horizon)
    end = &(*end)->next;
  oldest = *end;
  *end = NULL;
  if (!oldest)
    newest_link = &oldest;
  return due;
}

void
grace_leave (struct grace_reader *reader)
{
  pthread_mutex_lock (&lock);
  struct grace_reader **link = &readers;
  while (*link != reader)
    link = &(*link)->next;
  *link = reader->next;
  struct deferred *due = take_due ();
  pthread_mutex_unlock (&lock);

  for (struct deferred *next; due; due = next)
    {
      next = due->next;
      due->release (due->object);
      free (due);
    }
}

void
grace_defer (void (*release) (void *), void *object)
{
  pthread_mutex_lock (&lock);
  const bool unread = !readers;
  /* With no memory for the entry, keeping OBJECT is the only safe course.  */
  struct deferred *entry = unread ? NULL : malloc (sizeof *entry);
  if (entry)
    {
      *entry = (struct deferred){ .ticket = next_ticket++, .release = release, .object = object };
      *newest_link = entry;
      newest_link = &entry->next;
    }
  pthread_mutex_unlock (&lock);
  if (unread)
    release (object);
}
