/* journal.h - Take down what happens at the least cost, and pass it on in batches to the profile and the timeline.
   Each thread has its own batch.  Thread-safe.  */
#pragma once
#include "libgomp-shim/site.h"

/* Beside the kinds of events.  */
enum
{
  RECORD_CALL = EVENT_KINDS,
  RECORD_END_OF_REGION, /* Of a data region, whose start counted as the call.  */
  RECORD_HOST_CALL
};

struct record
{
  struct site *site;
  uint64_t start_ns, end_ns; /* 0 for a call, unless the timeline or its time on the host needs them.  */
  union
  {
    uint64_t bytes;
    struct
    {
      uint32_t teams, threads;
    };
  };
  int32_t track; /* The thread's id or, if QUEUED, OpenACC's queue.  */
  uint16_t device;
  uint8_t kind;
  bool queued;
};

/* Call it once, in the process that offloads.  */
void journal_open (bool with_timeline);

/* Fill the record that the first gives, and then call the second.  Only for this thread's blocking work.  */
struct record *journal_next (void);
void journal_commit (void);

/* A queue's records must stay in order, whichever threads finish them.  */
void journal_add_queued (const struct record *record);

/* Pass on what is left, and ignore anything later.  False in a process that did not open the journal, such as a forked
   child.  */
bool journal_close (void);
