#include "libgomp-shim/check/items.h"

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

static struct block *blocks; /* By address.  */
static size_t block_count, block_capacity;

static struct label removed[REMEMBERED_REMOVALS];
static size_t removal_count;

/* The index of the first block that ends after ADDRESS.  */
static size_t
block_index (uint64_t address)
{
  size_t low = 0;
  for (size_t high = block_count; low < high;)
    {
      const size_t middle = (low + high) / 2;
      if (blocks[middle].address + blocks[middle].size <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static struct block *
block_at (uint64_t address)
{
  const size_t index = block_index (address);
  return index < block_count && blocks[index].address <= address ? &blocks[index] : NULL;
}

static void
free_item (struct item *item)
{
  free (item->history);
  free (item->snapshot);
  free (item);
}

static void
forget_block (struct block *block)
{
  for (struct item *item = block->items, *next; item; item = next)
    {
      next = item->next;
      free_item (item);
    }
  free (block->shadow);
  memmove (block, block + 1, (blocks + --block_count - block) * sizeof *block);
}

void
items_add_block (uint64_t address, uint64_t size)
{
  const size_t index = block_index (address);
  while (index < block_count && blocks[index].address < address + size)
    forget_block (&blocks[index]);
  if (block_count == block_capacity
      && !(blocks = reallocarray (blocks, block_capacity = 2 * block_count + 64, sizeof *blocks)))
    shim_fatal ("out of host memory");
  memmove (&blocks[index + 1], &blocks[index], (block_count++ - index) * sizeof *blocks);
  blocks[index] = (struct block){ .address = address, .size = size };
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
  while (block_count)
    forget_block (&blocks[block_count - 1]);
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
  const struct block *block = block_at (address);
  if (item)
    *span = (struct gcn_span){ item->label.address, item->label.size, item->shadow, item->history };
  else if (block)
    *span = (struct gcn_span){ .address = block->address, .size = block->size };
  else
    {
      const size_t next = block_index (address);
      const uint64_t start = next ? blocks[next - 1].address + blocks[next - 1].size : 0;
      *span = (struct gcn_span){ .address = start,
                                 .size = (next < block_count ? blocks[next].address : UINT64_MAX) - start };
    }
  return item || !block || !block->shadow;
}

void
items_visit (void (*visit) (struct item *item, void *data), void *data)
{
  for (size_t i = 0; i < block_count; i++)
    for (struct item *item = blocks[i].items; item; item = item->next)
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
