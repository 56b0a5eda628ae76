/* ending.h - End the program because a kernel called exit or failed.

   Any thread may find that out, but exit runs libgomp's finaliser, which takes libgomp's locks.  So finding out only
   records the status.  Threads then leave the plugin, those that hold no such lock by gcn_end_now and the others by
   gcn_end_on_return.  The first to get there runs exit, and the rest sleep.  */
#pragma once
#include "common/error.h"

/* Record STATUS, unless there is one already.  */
void gcn_end_with (int status);

/* Print ERR and record failure.  */
void gcn_end_with_error (const struct gcn_error *err);

bool gcn_ending (void);

/* Whether a status is recorded and this thread is not the one that is running the exit handlers.  */
bool gcn_must_end (void);

_Noreturn void gcn_end_now (void);
_Noreturn void gcn_fatal (const struct gcn_error *err);

/* Should this thread call exit once a status is recorded, that status counts.  While another thread runs the exit
   handlers, libgomp reports all queues idle, and a program that polls them goes on to its end.  */
void gcn_ending_guard_thread (void);

/* The result for an entry point whose failure is fatal to libgomp.  False if this thread must end: libgomp then drops
   its locks and calls exit, which is given the recorded status.  */
bool gcn_end_on_return (void);

/* Stop at once, as a crash would, but keep what the program has printed.  */
_Noreturn void gcn_abort (void);
