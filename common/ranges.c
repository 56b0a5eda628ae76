#include "common/ranges.h"
#include <search.h>
#include <stddef.h>

struct range
{
  uint64_t address, size;
} __attribute__ ((may_alias));

/* Ranges that overlap are equal.  */
static int
compare_ranges (const void *left, const void *right)
{
  const struct range *a = left, *b = right;
  if (a->address < b->address)
    return b->address - a->address >= a->size ? -1 : 0;
  return a->address - b->address >= b->size;
}

bool
gcn_ranges_add (void **tree, void *record)
{
  void *const *node = (void *const *)tsearch (record, tree, compare_ranges);
  return node && *node == record;
}

void
gcn_ranges_remove (void **tree, const void *record)
{
  tdelete (record, tree, compare_ranges);
}

struct descent
{
  struct range wanted;
  struct gcn_neighbours *found;
};

/* The way down a search tree to a gap passes the records on both its sides.  */
static int
descend (const void *key, const void *record)
{
  struct gcn_neighbours *found = ((const struct descent *)key)->found;
  const int order = compare_ranges (key, record);
  *(order < 0 ? &found->above : order > 0 ? &found->below : &found->holder) = (void *)record;
  return order;
}

struct gcn_neighbours
gcn_ranges_around (void *const *tree, uint64_t address)
{
  struct gcn_neighbours found = { NULL, NULL, NULL };
  tfind (&(struct descent){ { address, 1 }, &found }, tree, descend);
  return found;
}

void *
gcn_ranges_nearest (void *const *tree, uint64_t address)
{
  const struct gcn_neighbours found = gcn_ranges_around (tree, address);
  const struct range *below = found.below, *above = found.above;
  if (found.holder || !below || !above)
    return found.holder ?: found.below ?: found.above;
  return address - (below->address + below->size) < above->address - address ? found.below : found.above;
}
