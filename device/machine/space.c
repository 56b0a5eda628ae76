#include "device/machine/space.h"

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
  void *mappings; /* A tsearch tree of struct mapping.  */
  bool (*fallback) (uint64_t address, struct mapping *found);
  _Atomic uint64_t generation;
  uint64_t removed[REMEMBERED_REMOVALS];
};

/* Ranges that overlap compare equal.  */
static int
compare_ranges (const void *left, const void *right)
{
  const struct mapping *a = left, *b = right;
  if (a->address < b->address)
    return b->address - a->address >= a->size ? -1 : 0;
  return a->address - b->address >= b->size ? 1 : 0;
}

static struct mapping *
overlapping (struct space *space, uint64_t address, uint64_t size)
{
  struct mapping **node
      = tfind (&(struct mapping){ .address = address, .size = size }, &space->mappings, compare_ranges);
  return node ? *node : NULL;
}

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
  struct mapping **node = tsearch (copy, &space->mappings, compare_ranges);
  const bool inserted = node && *node == copy;
  pthread_rwlock_unlock (&space->lock);
  if (!inserted)
    free (copy);
  return inserted;
}

bool
space_unmap (struct space *space, uint64_t address)
{
  pthread_rwlock_wrlock (&space->lock);
  struct mapping *mapping = overlapping (space, address, 1);
  const bool found = mapping && mapping->address == address;
  if (found)
    {
      tdelete (mapping, &space->mappings, compare_ranges);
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
  const struct mapping *mapping = overlapping (space, address, 1);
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

struct nearest_search
{
  uint64_t address, distance;
  const struct mapping *best;
};

static void
consider (const void *node, VISIT visit, void *closure)
{
  struct nearest_search *search = closure;
  const struct mapping *mapping = *(const struct mapping *const *)node;
  const uint64_t last = mapping->address + mapping->size - 1;
  const uint64_t distance = search->address < mapping->address ? mapping->address - search->address
                            : search->address > last           ? search->address - last
                                                               : 0;
  if ((visit == postorder || visit == leaf) && (!search->best || distance < search->distance))
    {
      search->best = mapping;
      search->distance = distance;
    }
}

bool
space_nearest (struct space *space, uint64_t address, struct mapping *found)
{
  struct nearest_search search = { .address = address };
  pthread_rwlock_rdlock (&space->lock);
  twalk_r (space->mappings, consider, &search);
  if (search.best)
    *found = *search.best;
  pthread_rwlock_unlock (&space->lock);
  return search.best != NULL;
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
