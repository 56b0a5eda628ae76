#include "libgomp-shim/check/turns.h"

THREAD_LOCAL const struct directive *own_directive;
const struct directive *active_directive;
const struct site *active_site;
uint64_t active_number;

static pthread_cond_t turn_is_free = PTHREAD_COND_INITIALIZER, kernel_is_over = PTHREAD_COND_INITIALIZER;
static size_t waiting_threads, running_kernels;
static size_t unfinished; /* Directives, events and tasks.  */
static bool kernel_is_due;

void
turns_take (const struct directive *directive)
{
  if (unfinished == 0)
    HOOKS.suspended = false;
  unfinished++;
  waiting_threads++;
  while (active_directive)
    pthread_cond_wait (&turn_is_free, &items_lock);
  waiting_threads--;
  own_directive = directive;
  if (HOOKS.suspended)
    return;
  active_directive = directive;
  active_number++;
  kernel_is_due = false;
}

void
turns_give_back (void)
{
  own_directive = active_directive = NULL;
  active_site = NULL;
  unfinished--;
  pthread_cond_signal (&turn_is_free);
}

void
turns_work_begins (void)
{
  unfinished++;
}

void
turns_work_ends (void)
{
  unfinished--;
}

void
turns_kernel_due (void)
{
  /* A GPU would never say that it has ended.  */
  kernel_is_due = HOOKS.describe != NULL;
}

void
turns_kernel_starts (void)
{
  running_kernels++;
}

void
turns_kernel_ends (void)
{
  running_kernels--;
  kernel_is_due = false;
  pthread_cond_signal (&kernel_is_over);
}

void
turns_await_kernel (void)
{
  while (kernel_is_due && !HOOKS.suspended)
    pthread_cond_wait (&kernel_is_over, &items_lock);
}

bool
turns_kernel_runs (void)
{
  return running_kernels > 0;
}

bool
turns_are_held_up (void)
{
  return active_directive
         && (waiting_threads > 0 || active_directive->nowait || active_directive->async != acc_async_sync);
}

void
turns_suspend_checks (void)
{
  HOOKS.suspended = true;
  items_forget_all ();
  active_directive = NULL;
  pthread_cond_broadcast (&turn_is_free);
  pthread_cond_signal (&kernel_is_over);
}

bool
turns_cover_this_thread (void)
{
  return active_directive && (own_directive == active_directive || active_directive->async != acc_async_sync);
}

void
turns_start_child (void)
{
  turn_is_free = kernel_is_over = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}
