#include "libgomp-shim/check/items.h"
#include "common/ranges.h"
#include "libgomp-shim/check/turns.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum
{
  REMEMBERED_REMOVALS = 1024
};

struct block
{
  uint64_t address, size;
  struct item *items;
  /* The items share one, as an access may span two members of a structure.  Once it exists, the bytes outside the
     items are out of bounds.  */
  uint8_t *shadow;
};

pthread_mutex_t items_lock = PTHREAD_MUTEX_INITIALIZER;

static void *blocks; /* Ranges.  */
static struct leftover
{
  struct leftover *next;
  void *memory;
} *leftovers;

static struct label removed[REMEMBERED_REMOVALS];
static size_t removal_count;

static struct block *
block_at (uint64_t address)
{
  return gcn_ranges_find (&blocks, address);
}

/* A running kernel may have a window on MEMORY.  */
static void
free_shadow (void *memory)
{
  if (!memory || !turns_kernel_runs ())
    {
      free (memory);
      return;
    }
  struct leftover *leftover = shim_allocate (sizeof *leftover);
  *leftover = (struct leftover){ leftovers, memory };
  leftovers = leftover;
}

void
items_reclaim (void)
{
  for (struct leftover *next; leftovers && !turns_kernel_runs (); leftovers = next)
    {
      next = leftovers->next;
      free (leftovers->memory);
      free (leftovers);
    }
}

static void
free_item (struct item *item)
{
  free_shadow (item->history);
  free (item->snapshot);
  free (item);
}

static void
free_block (void *record)
{
  struct block *block = record;
  for (struct item *item = block->items, *next; item; item = next)
    {
      next = item->next;
      free_item (item);
    }
  free_shadow (block->shadow);
  free (block);
}

static void
forget_block (struct block *block)
{
  gcn_ranges_remove (&blocks, block);
  free_block (block);
}

/* The first that ends after ADDRESS.  */
static struct block *
block_from (uint64_t address)
{
  const struct gcn_neighbours found = gcn_ranges_around (&blocks, address);
  return found.holder ?: found.above;
}

void
items_add_block (uint64_t address, uint64_t size)
{
  for (struct block *outdated; (outdated = block_from (address)) && outdated->address < address + size;)
    forget_block (outdated);
  struct block *block = shim_allocate (sizeof *block);
  *block = (struct block){ .address = address, .size = size };
  if (!gcn_ranges_add (&blocks, block))
    shim_fatal ("out of host memory");
}

static void
retire (struct item *item)
{
  contents_end (item);
  item->label.ended = active_site;
  if (item->label.kind != ITEM_INTERNAL)
    removed[removal_count++ % REMEMBERED_REMOVALS] = item->label;
}

void
items_remove_block (uint64_t address)
{
  struct block *block = block_at (address);
  if (!block)
    return;
  for (struct item *item = block->items; item; item = item->next)
    retire (item);
  forget_block (block);
}

void
items_forget_all (void)
{
  tdestroy (blocks, free_block);
  blocks = NULL;
}

struct item *
items_add (const struct label *label, const char *host, enum gcn_byte mark)
{
  struct block *block = block_at (label->address);
  if (!block || !label->size || label->size > block->address + block->size - label->address)
    return NULL;
  for (const struct item *other = block->items; other; other = other->next)
    if (other->label.address < label->address + label->size
        && label->address < other->label.address + other->label.size)
      return NULL;

  struct item *item = shim_allocate (sizeof *item);
  *item = (struct item){ .next = block->items, .label = *label, .host = host };
  /* An aligned word may run past the end.  */
  block->shadow = block->shadow ?: shim_allocate (block->size + sizeof (uint64_t));
  item->shadow = block->shadow + (label->address - block->address);
  if (mark != GCN_BYTE_GOOD && HOOKS.checks & GCN_CHECK_UNINIT)
    memset (item->shadow, mark, label->size);
  if (HOOKS.checks & GCN_CHECK_RACES)
    item->history = shim_allocate (gcn_history_size (label->size));
  return block->items = item;
}

void
items_remove (struct item *item)
{
  retire (item);
  struct item **link = &block_at (item->label.address)->items;
  while (*link != item)
    link = &(*link)->next;
  *link = item->next;
  free_item (item);
}

struct item *
items_at (uint64_t address)
{
  const struct block *block = block_at (address);
  struct item *item = block ? block->items : NULL;
  while (item && address - item->label.address >= item->label.size)
    item = item->next;
  return item;
}

bool
items_find_span (uint64_t address, struct gcn_span *span)
{
  const struct item *item = items_at (address);
  const struct gcn_neighbours found = gcn_ranges_around (&blocks, address);
  const struct block *block = found.holder, *below = found.below, *above = found.above;
  if (item)
    *span = (struct gcn_span){ item->label.address, item->label.size, item->shadow, item->history };
  else if (block)
    *span = (struct gcn_span){ .address = block->address, .size = block->size };
  else
    {
      const uint64_t start = below ? below->address + below->size : 0;
      *span = (struct gcn_span){ .address = start, .size = (above ? above->address : UINT64_MAX) - start };
    }
  return item || !block || !block->shadow;
}

void
items_visit (void (*visit) (struct item *item, void *data), void *data)
{
  for (const struct block *block = block_from (0); block; block = block_from (block->address + block->size))
    for (struct item *item = block->items; item; item = item->next)
      visit (item, data);
}

const struct label *
items_removed_from (uint64_t address)
{
  for (size_t age = 1; age <= removal_count && age <= REMEMBERED_REMOVALS; age++)
    {
      const struct label *label = &removed[(removal_count - age) % REMEMBERED_REMOVALS];
      if (address - label->address < label->size)
        return label;
    }
  return NULL;
}
