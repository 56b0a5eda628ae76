/* check.h - The shim's half of gcn-run --check, as the rest of the shim sees it.

   Directives run one at a time and each to its end, so that a kernel sees the data as its directive left it.  Races
   between queues are then found from the waits that the program asked for, and not by chance.  */
#pragma once
#include "common/check.h"
#include "common/shim-hooks.h"
#include "libgomp-shim/directive.h"

extern struct gcn_check_hooks gcn_check_hooks_1;

static inline bool
checking (void)
{
  return gcn_check_hooks_1.checks != 0;
}

/* Read the settings.  */
void check_start (void);

struct check_task
{
  void **depend; /* NULL unless the directive becomes a task.  */
  int queue;
};

/* Call these around an OpenMP directive.  The first waits for its dependences, and replaces them and its nowait.  */
struct check_task check_task_begin (unsigned *flags, void ***depend, bool is_region);
void check_task_end (struct check_task *task);

/* The first sets the directive's site, and may replace its kinds.  */
void check_enter (struct directive *directive);
void check_leave (const struct directive *directive);

void check_event_begins (const struct gcn_event *event);
void check_event_ends (const struct gcn_event *event);

/* A variable of an image that is being registered, or unregistered.  */
void check_declare (const char *start, size_t size);
void check_undeclare (const char *start);

/* A library is being unloaded; the devices are being shut down.  */
void check_unload (void);
void check_shut_down (void);

enum
{
  EVERY_QUEUE = INT32_MIN
};

/* The queue ASYNC, or the host if that is acc_async_sync, has waited for QUEUE.  */
void check_wait (int queue, int async);
