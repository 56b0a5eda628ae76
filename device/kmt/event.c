/* event.c - Events, on which ROCr sleeps until a GPU's interrupt.  Firing one wakes all who sleep on it, and leaves it
   set only if there is nobody, or it is reset by hand.  */
#include "device/kmt/thunk.h"

#include <stdlib.h>

enum
{
  MAX_EVENTS = 4096
};

struct event
{
  HsaEvent public;
  bool exists, manual_reset, is_set;
};

struct sleeper
{
  HsaEvent *const *events;
  uint32_t count;
  bool woken;
  pthread_cond_t wake;
  LIST_ENTRY (sleeper) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct event events[MAX_EVENTS];
static uint32_t lowest_free; /* No event below it is free.  */
static LIST_HEAD (, sleeper) sleepers;
static uint64_t mailboxes; /* GPUs write an event's number here before they interrupt.  */
static struct event *memory_event;

HSAKMT_STATUS
hsaKmtCreateEvent (HsaEventDescriptor *descriptor, bool manual_reset, bool is_set, HsaEvent **created)
{
  REQUIRE (descriptor && created);
  pthread_mutex_lock (&lock);
  if (!mailboxes)
    mailboxes = block_allocate_mapped (NULL, MAX_EVENTS * sizeof (uint64_t), 0, all_gpus ());
  while (lowest_free < MAX_EVENTS && events[lowest_free].exists)
    lowest_free++;
  struct event *event = mailboxes && lowest_free < MAX_EVENTS ? &events[lowest_free] : NULL;
  if (event)
    {
      const HsaEventData data = { .EventType = descriptor->EventType,
                                  .HWData1 = lowest_free,
                                  .HWData2 = mailboxes + lowest_free * sizeof (uint64_t) };
      *event = (struct event){ { lowest_free, data }, true, manual_reset, is_set };
      if (descriptor->EventType == HSA_EVENTTYPE_MEMORY)
        memory_event = event;
    }
  pthread_mutex_unlock (&lock);
  *created = event ? &event->public : NULL;
  return event ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_OUT_OF_RESOURCES;
}

HSAKMT_STATUS
hsaKmtDestroyEvent (HsaEvent *public)
{
  REQUIRE (public);
  struct event *event = (struct event *)public;
  pthread_mutex_lock (&lock);
  event->exists = false;
  if (public->EventId < lowest_free)
    lowest_free = public->EventId;
  if (event == memory_event)
    memory_event = NULL;
  pthread_mutex_unlock (&lock);
  return HSAKMT_STATUS_SUCCESS;
}

static void
fire (struct event *event)
{
  bool heard = false;
  for (struct sleeper *sleeper = LIST_FIRST (&sleepers); sleeper; sleeper = LIST_NEXT (sleeper, link))
    for (uint32_t i = 0; i < sleeper->count && !sleeper->woken; i++)
      if (sleeper->events[i] == &event->public)
        {
          heard = sleeper->woken = true;
          pthread_cond_signal (&sleeper->wake);
        }
  event->is_set = event->manual_reset || !heard;
}

void
event_fire (uint32_t id)
{
  pthread_mutex_lock (&lock);
  if (id < MAX_EVENTS && events[id].exists)
    fire (&events[id]);
  pthread_mutex_unlock (&lock);
}

void
event_report_memory_fault (const struct gpu *gpu, const struct fault *fault)
{
  pthread_mutex_lock (&lock);
  if (!memory_event)
    abort ();
  memory_event->public.EventData.EventData.MemoryAccessFault
      = (HsaMemoryAccessFault){ .NodeId = node_of_gpu (gpu),
                                .VirtualAddress = fault->address,
                                .Failure.NotPresent = 1,
                                .Flags = HSA_EVENTID_MEMORY_FATAL_PROCESS };
  fire (memory_event);
  pthread_mutex_unlock (&lock);
}

HSAKMT_STATUS
hsaKmtSetEvent (HsaEvent *event)
{
  REQUIRE (event);
  event_fire (event->EventId);
  return HSAKMT_STATUS_SUCCESS;
}

static bool
take_set_event (HsaEvent *const *list, uint32_t count)
{
  for (uint32_t i = 0; i < count; i++)
    {
      struct event *event = (struct event *)list[i];
      if (event->is_set)
        {
          event->is_set = event->manual_reset;
          return true;
        }
    }
  return false;
}

static void
sleep_until_woken (struct sleeper *sleeper, uint32_t milliseconds)
{
  const struct timespec until = gcn_timespec (gcn_now () + milliseconds * GCN_MILLISECOND);
  LIST_INSERT_HEAD (&sleepers, sleeper, link);
  while (!sleeper->woken && pthread_cond_clockwait (&sleeper->wake, &lock, CLOCK_MONOTONIC, &until) == 0)
    continue;
  LIST_REMOVE (sleeper, link);
  pthread_cond_destroy (&sleeper->wake);
}

HSAKMT_STATUS
hsaKmtWaitOnMultipleEvents (HsaEvent *list[], HSAuint32 count, bool all, HSAuint32 milliseconds)
{
  REQUIRE (list || !count);
  if (all && count > 1)
    return HSAKMT_STATUS_NOT_SUPPORTED;
  event_wait_count++;
  /* The caller may wait for a packet whose doorbell no thread has seen yet.  */
  scheduler_poke ();
  pthread_mutex_lock (&lock);
  struct sleeper sleeper
      = { .events = list, .count = count, .woken = take_set_event (list, count), .wake = PTHREAD_COND_INITIALIZER };
  if (!sleeper.woken && milliseconds)
    sleep_until_woken (&sleeper, milliseconds);
  pthread_mutex_unlock (&lock);
  return sleeper.woken ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_WAIT_TIMEOUT;
}

HSAKMT_STATUS
hsaKmtWaitOnEvent (HsaEvent *event, HSAuint32 milliseconds)
{
  REQUIRE (event);
  return hsaKmtWaitOnMultipleEvents (&event, 1, true, milliseconds);
}

/* The driver version that we report keeps no event ages.  NOLINTBEGIN(readability-non-const-parameter) */

HSAKMT_STATUS
hsaKmtWaitOnMultipleEvents_Ext (HsaEvent *list[], HSAuint32 count, bool all, HSAuint32 milliseconds, uint64_t *ages)
{
  (void)ages;
  return hsaKmtWaitOnMultipleEvents (list, count, all, milliseconds);
}

HSAKMT_STATUS
hsaKmtWaitOnEvent_Ext (HsaEvent *event, HSAuint32 milliseconds, uint64_t *age)
{
  (void)age;
  return hsaKmtWaitOnEvent (event, milliseconds);
}

/* NOLINTEND(readability-non-const-parameter) */

void
events_stop (void)
{
  for (size_t i = 0; i < MAX_EVENTS; i++)
    if (events[i].exists)
      events[i].exists = false;
  lowest_free = 0;
  mailboxes = 0;
  memory_event = NULL;
}
