#include "libgomp-shim/routine.h"

#include <execinfo.h>

enum
{
  MAX_FRAMES = 12
};

/* libgomp's Fortran entry points call the C routines.  */
static const void *
caller_beyond_libgomp (const void *caller)
{
  void *frames[MAX_FRAMES];
  const int count = backtrace (frames, MAX_FRAMES);
  for (int i = 1; i < count; i++)
    if (libgomp_contains (frames[i - 1]) && !libgomp_contains (frames[i]))
      return frames[i];
  return caller;
}

void
routine_enter (struct routine *routine)
{
  struct directive *directive = &routine->directive;
  /* Routines are also the parts of directives, and of other routines.  */
  if (current_directive && !current_directive->region && !current_directive->may_run_tasks)
    return;
  if (libgomp_contains (directive->caller) && (directive->construct->effect == CONSTRUCT_MAPS || observing_maybe ()))
    directive->caller = caller_beyond_libgomp (directive->caller);
  directive->count = 1;
  directive->addresses = &routine->address;
  directive->sizes = &routine->size;
  directive->kinds = &routine->kind;
  routine->entered = true;
  directive_enter (directive);
}

void
routine_leave (struct routine *routine)
{
  if (routine->entered)
    directive_leave (&routine->directive);
}
