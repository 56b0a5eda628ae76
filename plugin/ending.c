#include "plugin/ending.h"

#include "plugin/report.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The one exit handler that is sure to run on the thread that registered it, and before all others.  */
extern int __cxa_thread_atexit_impl (void (*handler) (void *), void *argument, void *address_in_library);

#define RUNNING (-1)

static atomic_int exit_status = RUNNING;
static atomic_flag claimed = ATOMIC_FLAG_INIT;
static __thread bool exiting, guarded;

void
gcn_end_with (int status)
{
  int expected = RUNNING;
  atomic_compare_exchange_strong (&exit_status, &expected, status);
}

void
gcn_end_with_error (const struct gcn_error *err)
{
  gcn_report (err);
  gcn_end_with (EXIT_FAILURE);
}

bool
gcn_ending (void)
{
  return exit_status != RUNNING;
}

bool
gcn_must_end (void)
{
  return gcn_ending () && !exiting;
}

/* A newer glibc lets only one thread into exit, so the choice is made in there.  */
static void
claim_exit (void *unused)
{
  (void)unused;
  if (atomic_flag_test_and_set (&claimed))
    for (;;)
      pause ();
  exiting = true;
}

void
gcn_end_now (void)
{
  if (!exiting)
    __cxa_thread_atexit_impl (claim_exit, NULL, &claimed);
  exit (exit_status);
}

void
gcn_fatal (const struct gcn_error *err)
{
  gcn_end_with_error (err);
  gcn_end_now ();
}

/* glibc lets an exit handler call exit again: the remaining handlers run, and the last status counts.  */
static void
take_over_exit (void *unused)
{
  (void)unused;
  guarded = false;
  if (gcn_must_end ())
    gcn_end_now ();
}

void
gcn_ending_guard_thread (void)
{
  if (!guarded)
    __cxa_thread_atexit_impl (take_over_exit, NULL, &claimed);
  guarded = true;
}

bool
gcn_end_on_return (void)
{
  if (!gcn_must_end ())
    return true;
  gcn_ending_guard_thread ();
  return false;
}

void
gcn_abort (void)
{
  fflush (stdout);
  abort ();
}
