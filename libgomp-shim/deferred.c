#include "libgomp-shim/deferred.h"

#include <string.h>

enum
{
  SLOT_COUNT = 16381
};

/* The latest nowait directive to name each address.  A collision only loses an attribution.  */
static struct
{
  const void *_Atomic start;
  struct site *_Atomic site;
} slots[SLOT_COUNT];

void
deferred_note (const struct directive *directive)
{
  struct clause clause;
  for (size_t i = 0; i < directive->count; i++)
    if (directive_clause (directive, i, &clause))
      {
        const size_t slot = (uintptr_t)clause.start % SLOT_COUNT;
        slots[slot].site = directive->site;
        slots[slot].start = clause.start;
      }
}

struct site *
deferred_site (const struct gcn_event *event, const struct directive *waiting)
{
  struct site *own = waiting ? waiting->site : NULL;
  if (event->kind == GCN_EVENT_LAUNCH && !(own && own->kernel && strcmp (own->kernel, event->kernel) == 0))
    own = site_of_kernel (event->kernel) ?: own;
  if ((event->kind == GCN_EVENT_TO_DEVICE || event->kind == GCN_EVENT_FROM_DEVICE)
      && !(own && directive_covers (waiting, event->host)))
    {
      const size_t slot = (uintptr_t)event->host % SLOT_COUNT;
      if (event->host && slots[slot].start == event->host)
        return slots[slot].site;
    }
  return own ? own : site_get (NULL, "deferred work", NULL);
}
