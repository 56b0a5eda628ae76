/* observe.h - Tie the plugin's events to the directives that caused them, for the trace, profile and timeline.  */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

struct directive;

/* Set by the first directive, if the settings ask for nothing.  */
extern atomic_bool observing_off;

static inline bool
observing_maybe (void)
{
  return !atomic_load_explicit (&observing_off, memory_order_relaxed);
}

/* Read the settings, unless that has been done.  */
void observe_start (void);

/* The first sets the directive's site, if anything is being observed; the second is then due.  */
void observe_enter (struct directive *directive);
void observe_leave (const struct directive *directive);
