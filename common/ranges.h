/* ranges.h - Sets of disjoint ranges of addresses, on tsearch.  Records start with two uint64_t: the address, and a
   size that is not 0.  The caller owns them and does the locking; twalk and tdestroy work on TREE too.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* False if RECORD overlaps another, or memory ran out.  */
bool gcn_ranges_add (void **tree, void *record);
void gcn_ranges_remove (void **tree, const void *record);

struct gcn_neighbours
{
  void *below, *holder, *above; /* The first and last mean something only if no record holds the address.  */
};

struct gcn_neighbours gcn_ranges_around (void *const *tree, uint64_t address);

/* Both may return NULL.  */
static inline void *
gcn_ranges_find (void *const *tree, uint64_t address)
{
  return gcn_ranges_around (tree, address).holder;
}
void *gcn_ranges_nearest (void *const *tree, uint64_t address);
