#include "device/space/space.h"
#include "common/ranges.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

enum
{
  REMEMBERED_REMOVALS = 256
};

struct space
{
  pthread_rwlock_t lock;
  void *mappings; /* Ranges, each a struct mapping.  */
  bool (*fallback) (uint64_t address, struct mapping *found);
  _Atomic uint64_t generation;
  uint64_t removed[REMEMBERED_REMOVALS];
};

struct space *
space_create (void)
{
  struct space *space = calloc (1, sizeof *space);
  if (space)
    pthread_rwlock_init (&space->lock, NULL);
  return space;
}

void
space_destroy (struct space *space)
{
  if (!space)
    return;
  tdestroy (space->mappings, free);
  pthread_rwlock_destroy (&space->lock);
  free (space);
}

bool
space_map (struct space *space, const struct mapping *mapping)
{
  struct mapping *copy = mapping->size ? malloc (sizeof *copy) : NULL;
  if (!copy)
    return false;
  *copy = *mapping;
  pthread_rwlock_wrlock (&space->lock);
  const bool inserted = gcn_ranges_add (&space->mappings, copy);
  pthread_rwlock_unlock (&space->lock);
  if (!inserted)
    free (copy);
  return inserted;
}

bool
space_unmap (struct space *space, uint64_t address)
{
  pthread_rwlock_wrlock (&space->lock);
  struct mapping *mapping = gcn_ranges_find (&space->mappings, address);
  const bool found = mapping && mapping->address == address;
  if (found)
    {
      gcn_ranges_remove (&space->mappings, mapping);
      free (mapping);
      space->removed[space->generation++ % REMEMBERED_REMOVALS] = address;
    }
  pthread_rwlock_unlock (&space->lock);
  return found;
}

bool
space_find (struct space *space, uint64_t address, struct mapping *found)
{
  pthread_rwlock_rdlock (&space->lock);
  const struct mapping *mapping = gcn_ranges_find (&space->mappings, address);
  if (mapping)
    *found = *mapping;
  pthread_rwlock_unlock (&space->lock);
  return mapping != NULL;
}

bool
space_find_data (struct space *space, uint64_t address, struct mapping *found)
{
  return space_find (space, address, found) || (space->fallback && space->fallback (address, found));
}

void
space_set_fallback (struct space *space, bool (*fallback) (uint64_t address, struct mapping *found))
{
  space->fallback = fallback;
}

void
space_forget_all (struct space *space)
{
  pthread_rwlock_wrlock (&space->lock);
  space->generation += REMEMBERED_REMOVALS + 1;
  pthread_rwlock_unlock (&space->lock);
}

bool
space_nearest (struct space *space, uint64_t address, struct mapping *found)
{
  pthread_rwlock_rdlock (&space->lock);
  const struct mapping *nearest = gcn_ranges_nearest (&space->mappings, address);
  if (nearest)
    *found = *nearest;
  pthread_rwlock_unlock (&space->lock);
  return nearest != NULL;
}

uint64_t
space_generation (const struct space *space)
{
  return atomic_load_explicit (&space->generation, memory_order_acquire);
}

bool
space_removed (struct space *space, uint64_t generation, uint64_t *address)
{
  pthread_rwlock_rdlock (&space->lock);
  const bool remembered = space->generation - generation <= REMEMBERED_REMOVALS;
  *address = space->removed[generation % REMEMBERED_REMOVALS];
  pthread_rwlock_unlock (&space->lock);
  return remembered;
}
