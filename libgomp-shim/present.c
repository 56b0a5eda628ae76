#include "libgomp-shim/present.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

struct listing
{
  int device;
  struct mapping *mappings;
  size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t tree_size;

/* Ranges that overlap are equal.  */
static int
compare (const void *left, const void *right)
{
  const struct mapping *a = left, *b = right;
  if (a->device != b->device)
    return a->device < b->device ? -1 : 1;
  if ((uintptr_t)a->start + a->size <= (uintptr_t)b->start)
    return -1;
  return (uintptr_t)b->start + b->size <= (uintptr_t)a->start;
}

static struct mapping *
find_on (int device, const void *start, size_t size)
{
  struct mapping **node = tfind (&(struct mapping){ .device = device, .start = start, .size = size }, &tree, compare);
  return node ? *node : NULL;
}

static struct mapping *
find (int device, const void *start, size_t size)
{
  struct mapping *found = find_on (device, start, size);
  return found ? found : find_on (EVERY_DEVICE, start, size);
}

static void
remove_overlapping (int device, const void *start, size_t size)
{
  for (struct mapping *found; (found = find_on (device, start, size)); tree_size--)
    {
      tdelete (found, &tree, compare);
      free (found);
    }
}

void
present_add (const struct mapping *mapping, bool implicit)
{
  pthread_mutex_lock (&lock);
  const struct mapping *old = find (mapping->device, mapping->start, mapping->size);
  if (!old || !(implicit || (old->start <= mapping->start && mapping->start + mapping->size <= old->start + old->size)))
    {
      /* libgomp has accepted the new one, so whatever overlaps it is out of date.  */
      if (old)
        remove_overlapping (mapping->device, mapping->start, mapping->size);
      struct mapping *copy = malloc (sizeof *copy);
      if (copy)
        *copy = *mapping;
      if (copy && tsearch (copy, &tree, compare))
        tree_size++;
      else
        free (copy);
    }
  pthread_mutex_unlock (&lock);
}

void
present_remove (int device, const void *start, size_t size)
{
  pthread_mutex_lock (&lock);
  remove_overlapping (device, start, size);
  pthread_mutex_unlock (&lock);
}

bool
present_find (int device, const void *start, size_t size, struct mapping *found)
{
  pthread_mutex_lock (&lock);
  const struct mapping *mapping = find (device, start, size);
  if (mapping)
    *found = *mapping;
  pthread_mutex_unlock (&lock);
  return mapping != NULL;
}

static void
list_node (const void *node, VISIT visit, void *data)
{
  struct listing *listing = data;
  const struct mapping *mapping = *(struct mapping *const *)node;
  if ((visit == postorder || visit == leaf) && (mapping->device == listing->device || mapping->device == EVERY_DEVICE))
    listing->mappings[listing->count++] = *mapping;
}

struct mapping *
present_list (int device, size_t *count)
{
  pthread_mutex_lock (&lock);
  struct listing listing = { device, calloc (tree_size + 1, sizeof (struct mapping)), 0 };
  if (listing.mappings)
    twalk_r (tree, list_node, &listing);
  pthread_mutex_unlock (&lock);
  *count = listing.count;
  return listing.mappings;
}
