/* declared.c - The variables of images, which become items as each device is first used.  */
#include "libgomp-shim/check/items.h"

#include <stdlib.h>
#include <string.h>

/* A variable of an image.  */
struct declared
{
  struct declared *next;
  const char *start;
  size_t size;
  uint64_t on_devices; /* A bit for each that has its item.  */
  char initial[];
};

static struct declared *declared; /* Under ITEMS_LOCK.  */

void
check_declare (const char *start, size_t size)
{
  const size_t kept = HOOKS.checks & GCN_CHECK_STALE ? size : 0;
  struct declared *variable = shim_allocate (sizeof *variable + kept);
  memcpy (variable->initial, start, kept);
  WITH_ITEMS_LOCKED (*variable = (struct declared){ declared, start, size, 0 }; declared = variable);
}

static void
find_by_host (struct item *item, void *data)
{
  struct item *key = data;
  if (item->host == key->host && item->label.kind == ITEM_DECLARED)
    key->label = item->label;
}

void
check_undeclare (const char *start)
{
  pthread_mutex_lock (&items_lock);
  struct declared **link = &declared;
  while (*link && (*link)->start != start)
    link = &(*link)->next;
  struct declared *variable = *link;
  for (uint64_t devices = variable ? variable->on_devices : 0; devices; devices &= devices - 1)
    {
      struct item key = { .host = start };
      items_visit (find_by_host, &key);
      items_remove_block (key.label.address);
    }
  if (variable)
    *link = variable->next;
  free (variable);
  pthread_mutex_unlock (&items_lock);
}

void
check_shut_down (void)
{
  pthread_mutex_lock (&items_lock);
  items_forget_all ();
  for (struct declared *variable = declared; variable; variable = variable->next)
    variable->on_devices = 0;
  pthread_mutex_unlock (&items_lock);
}

static void
add_declared_item (struct declared *variable, uint64_t address)
{
  items_add_block (address, variable->size);
  struct item *item = items_add (&(struct label){ ITEM_DECLARED, address, variable->size, .made = NULL },
                                 variable->start, GCN_BYTE_GOOD);
  names_find (NULL, variable->start, &item->label.variable);
  if (HOOKS.checks & GCN_CHECK_STALE)
    item->snapshot = memcpy (shim_allocate (variable->size), variable->initial, variable->size);
}

/* libgomp holds its own lock when it reports events, so it is not called under ITEMS_LOCK.  */
void
declared_add_items (int device)
{
  const uint64_t bit = UINT64_C (1) << device % 64;
  pthread_mutex_lock (&items_lock);
  for (struct declared *variable = declared; variable; variable = variable->next)
    if (!(variable->on_devices & bit))
      {
        variable->on_devices |= bit;
        pthread_mutex_unlock (&items_lock);
        const uint64_t address = (uintptr_t)omp_get_mapped_ptr (variable->start, device);
        pthread_mutex_lock (&items_lock);
        if (address)
          add_declared_item (variable, address);
      }
  pthread_mutex_unlock (&items_lock);
}
