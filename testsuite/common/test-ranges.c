/* Add and remove random ranges at the very top of the address space, and compare each answer with a table of owners. */
#include "common/ranges.h"
#include <err.h>
#include <stdlib.h>

enum
{
  ADDRESSES = 500,
  LONGEST = 12,
  STEPS = 20000
};

static const uint64_t base = -(uint64_t)ADDRESSES;

struct record
{
  uint64_t address, size;
};

static struct record records[ADDRESSES], *owners[ADDRESSES];
static void *tree;

static int
below (int limit)
{
  return (int)(lrand48 () % limit);
}

static void
set_owner (const struct record *range, struct record *owner)
{
  for (uint64_t i = 0; i < range->size; i++)
    owners[range->address - base + i] = owner;
}

static void
add (int first, int size)
{
  bool is_free = true;
  for (int i = first; i < first + size; i++)
    is_free &= !owners[i];
  records[first] = (struct record){ base + first, size };
  if (gcn_ranges_add (&tree, &records[first]) != is_free)
    errx (1, "adding %d bytes at %d", size, first);
  if (is_free)
    set_owner (&records[first], &records[first]);
}

static void
compare (int at)
{
  int low = at, high = at;
  while (low >= 0 && !owners[low])
    low--;
  while (high < ADDRESSES && !owners[high])
    high++;
  const struct record *before = low >= 0 ? owners[low] : NULL, *after = high < ADDRESSES ? owners[high] : NULL;
  const struct record *nearest = before && (!after || at - low <= high - at) ? before : after;
  const struct gcn_neighbours found = gcn_ranges_around (&tree, base + at);
  if (found.holder != owners[at] || (!found.holder && (found.below != before || found.above != after))
      || gcn_ranges_nearest (&tree, base + at) != nearest)
    errx (1, "looking at %d", at);
}

int
main (void)
{
  srand48 (1);
  for (int step = 0; step < STEPS; step++)
    {
      compare (below (ADDRESSES));
      const int at = below (ADDRESSES);
      if (!owners[at])
        add (at, 1 + below (ADDRESSES - at < LONGEST ? ADDRESSES - at : LONGEST));
      else
        {
          gcn_ranges_remove (&tree, owners[at]);
          set_owner (owners[at], NULL);
        }
    }
}
