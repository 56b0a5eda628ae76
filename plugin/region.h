/* region.h - Spare a blocking region most of its round trips to the device.

   For a region, libgomp allocates one block, writes to it, launches, reads from it and frees it, all on one thread and
   with no user code in between.  Only while that is certain,
   - writes to the block are left in flight, and the kernel waits for them on the device;
   - an argument table that is alone in the block travels with the kernel's arguments instead;
   - one read fetches what the next few will ask for.
   Every other copy is complete when it returns.  The state is per thread.  */
#pragma once
#include "plugin/copy.h"
#include "plugin/launch.h"

/* The threads that have writes in flight.  Once libgomp has mapped the data, other threads may use it too.  */
struct gcn_early_writes
{
  pthread_mutex_t lock;
  LIST_HEAD (, gcn_region) regions;
  _Atomic unsigned count;
};

void gcn_early_writes_init (struct gcn_early_writes *writes);

/* Wait until the writes that other threads have left in flight are done.  */
void gcn_early_writes_settle (struct gcn_early_writes *writes);

/* This thread is about to map and run a blocking OpenMP region.  */
void gcn_region_announce (void);

void gcn_region_allocated (struct gcn_device *device, void *block, size_t size);
void gcn_region_freed (const void *block);

/* The construct turned out to be asynchronous, and so has made no blocking copy.  */
void gcn_region_queued (void);

/* FRAME is the frame address of the entry point that libgomp called.  */
bool gcn_region_copy (struct gcn_copy *copy, const void *frame, struct gcn_error *err);

/* Whether COPY, which has just been done, was an argument table that is held back for the launch.  */
bool gcn_region_held (const struct gcn_copy *copy);
bool gcn_region_run (struct gcn_launch *launch, const void *frame, struct gcn_error *err);
