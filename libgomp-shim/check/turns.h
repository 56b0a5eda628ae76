/* turns.h - Let directives run one at a time.  Everything here needs ITEMS_LOCK.

   A kernel that waits for the host or for another kernel would then wait for ever.  So when the device sees one, checks
   are suspended: all items are forgotten, and directives overlap as they would unchecked, until one starts with
   nothing else unfinished.  */
#pragma once
#include "libgomp-shim/check/items.h"

/* This thread's outermost directive, and the one whose turn it is.  Either may be NULL.  */
extern THREAD_LOCAL const struct directive *own_directive;
extern const struct directive *active_directive;

/* Make DIRECTIVE this thread's own, and wait for its turn unless checks are suspended.  */
void turns_take (const struct directive *directive);
void turns_give_back (void);

/* Work that may outlast its directive, and keeps checks suspended meanwhile.  */
void turns_work_begins (void);
void turns_work_ends (void);

/* The active directive has asked for a kernel; one starts; one ends.  */
void turns_kernel_due (void);
void turns_kernel_starts (void);
void turns_kernel_ends (void);
/* Returns when the kernel that is due has ended, or checks are suspended.  */
void turns_await_kernel (void);
bool turns_kernel_runs (void);

/* Whether the running kernel keeps the host or another directive from going on.  */
bool turns_are_held_up (void);
void turns_suspend_checks (void);

/* Whether what libgomp does on this thread is for the active directive.  The end of a nowait region is not.  */
bool turns_cover_this_thread (void);

void turns_start_child (void);
