/* injection.h - What the parts of the sweep share.  A trial runs the workload in a child process, with trouble at the
   Nth chance of it; the sweep raises N until the workload ends before that.  */
#pragma once
#include <stdbool.h>

enum
{
  EXIT_ASKED = 7,
  EXIT_WRONG_RESULT = 99
};

/* sweep.c */

/* Count one chance of trouble, at the place called WHAT.  True if the trouble is due.  */
bool trouble_is_due (const char *what);

/* A place between directives at which the program may exit.  It also stops there if another thread is exiting.  */
void pass_checkpoint (void);

/* End the trial with STATUS, unless another thread is doing so.  */
_Noreturn void end_trial (int status);

/* workload.c */

void run_workload (void);

/* allocator.c */

/* From now on, each allocation by our libraries, or by others on their behalf, is a chance of trouble.  */
void watch_allocations (void);
