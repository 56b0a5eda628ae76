/* tasks.c - OpenMP's nowait and depend.

   A nowait region is mapped and run during its directive, and libgomp unmaps it at some later scheduling point.  It
   counts as a queue of its own.  A task that follows it, with the same dependences, tells when the program has waited
   for it: whatever is ordered after the region is ordered after that task too.  */
#include "libgomp-shim/check/turns.h"

#include <stdlib.h>
#include <string.h>

enum
{
  NOWAIT_QUEUES = 1 << 30
};

THREAD_LOCAL int nowait_queue;

/* DEPEND, which may be NULL, and an "out" dependence on TOKEN.  To be freed.  The short form starts with the total and
   the number of outs; the long one with 0, those two, and two more counts.  In both, the outs come first.  */
static void **
add_dependence (void *const *depend, uintptr_t token)
{
  static void *const none[] = { 0, 0, 0, 0, 0 };
  const uintptr_t *old = (const uintptr_t *)(depend ?: none);
  const size_t total = old[0] ? 0 : 1, header = old[0] ? 2 : 5;
  uintptr_t *more = shim_allocate ((header + old[total] + 1) * sizeof *more);
  memcpy (more, old, header * sizeof *more);
  memcpy (more + header + 1, old + header, old[total] * sizeof *more);
  more[total]++;
  more[total + 1]++;
  more[header] = token;
  return (void **)more;
}

struct check_task
check_task_begin (unsigned *flags, void ***depend, bool is_region)
{
  static unsigned count;
  pthread_mutex_lock (&items_lock);
  const bool overlaps = HOOKS.suspended, deferred = *flags & GOMP_TARGET_FLAG_NOWAIT && (is_region || overlaps);
  if (deferred)
    turns_work_begins ();
  const int queue = FIRST_NOWAIT_QUEUE - (int)(count++ % NOWAIT_QUEUES);
  pthread_mutex_unlock (&items_lock);

  if (*depend && !(deferred && overlaps))
    libgomp ()->GOMP_taskwait_depend (*depend);
  if (!deferred)
    *flags &= ~GOMP_TARGET_FLAG_NOWAIT;
  /* A negative number is no address of the program's.  */
  *depend = deferred ? add_dependence (*depend, (uintptr_t)queue) : NULL;
  nowait_queue = queue;
  return (struct check_task){ *depend, queue };
}

static void
follow (void *queue)
{
  check_wait (*(const int *)queue, acc_async_sync);
  WITH_ITEMS_LOCKED (turns_work_ends ());
}

void
check_task_end (struct check_task *task)
{
  if (!task->depend)
    return;
  libgomp ()->GOMP_task (follow, &task->queue, NULL, sizeof task->queue, _Alignof (int), true, TASK_FLAG_DEPEND,
                         task->depend, 0, NULL);
  free ((void *)task->depend);
}
