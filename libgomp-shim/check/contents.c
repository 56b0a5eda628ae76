/* contents.c - Follow an item's bytes between the host and the device.  */
#include "libgomp-shim/check/items.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum
{
  CHUNK = 4096,
  /* Larger items are compared for their first few kernels after a transfer, and then ever more rarely.  */
  ALWAYS_COMPARED_SIZE = 256 << 10,
  ALWAYS_COMPARED_KERNELS = 4
};

/* Programs may free their copy of data that stays mapped.  */
bool
host_is_readable (const char *start, size_t size)
{
  const size_t into_page = (uintptr_t)start % getpagesize ();
  return msync ((char *)start - into_page, into_page + size, MS_ASYNC) == 0;
}

static void
take_snapshot (struct item *item, uint64_t offset, uint64_t size)
{
  item->transferred = active_site;
  item->kernels = 0;
  if (!(HOOKS.checks & GCN_CHECK_STALE) || item->label.kind == ITEM_INTERNAL || !item->host)
    return;
  if (!item->snapshot)
    {
      offset = 0;
      size = item->label.size;
      if (!host_is_readable (item->host, size))
        return;
      item->snapshot = shim_allocate (size);
    }
  memcpy (item->snapshot + offset, item->host + offset, size);
}

void
contents_fill (struct item *item)
{
  take_snapshot (item, 0, item->label.size);
  if (item->label.kind != ITEM_INTERNAL)
    queues_access (item, 0, item->label.size, true, "upload");
}

/* Pages of the shadow that are still zero stay unallocated.  */
static void
clear_marks (uint8_t *shadow, uint64_t size, bool only_stale)
{
  static const uint8_t clean[CHUNK];
  for (uint64_t start = 0; start < size; start += CHUNK)
    {
      const uint64_t length = MIN (size - start, CHUNK);
      if (memcmp (shadow + start, clean, length) == 0)
        continue;
      for (uint8_t *mark = shadow + start; mark < shadow + start + length; mark++)
        *mark = only_stale && *mark != GCN_BYTE_STALE ? *mark : GCN_BYTE_GOOD;
    }
}

void
contents_transfer (const struct gcn_event *event)
{
  struct item *item = items_at ((uintptr_t)event->address);
  if (!item)
    return;
  const uint64_t offset = (uintptr_t)event->address - item->label.address;
  const uint64_t size = MIN (event->bytes, item->label.size - offset);
  const bool download = event->kind == GCN_EVENT_FROM_DEVICE;
  const uint8_t *derived = download ? memchr (item->shadow + offset, GCN_BYTE_DERIVED, size) : NULL;
  if (derived)
    found_returned (item, derived - item->shadow);
  if (download)
    item->unread.code = 0;
  clear_marks (item->shadow + offset, size, download);

  const bool with_own_copy = item->host && event->host == item->host + offset;
  if (with_own_copy)
    take_snapshot (item, offset, size);
  /* The other small uploads are pointers being attached, mostly to where they point already.  */
  const bool is_pointer = !with_own_copy && item->host && event->bytes <= sizeof (void *);
  if (is_pointer && !download && item->snapshot && host_is_readable (item->host + offset, size))
    memcpy (item->snapshot + offset, item->host + offset, size);
  if (item->label.kind != ITEM_INTERNAL && !is_pointer)
    queues_access (item, offset, size, !download, download ? "download" : "upload");
}

static void
mark_stale (struct item *item)
{
  const uint64_t kernels = ++item->kernels, size = item->label.size;
  if ((size > ALWAYS_COMPARED_SIZE && kernels > ALWAYS_COMPARED_KERNELS && !powerof2 (kernels))
      || !host_is_readable (item->host, size))
    return;
  for (uint64_t start = 0; start < size; start += CHUNK)
    {
      const uint64_t length = MIN (size - start, CHUNK);
      if (memcmp (item->host + start, item->snapshot + start, length) == 0)
        continue;
      for (uint64_t i = start; i < start + length; i++)
        if (item->host[i] != item->snapshot[i] && item->shadow[i] == GCN_BYTE_GOOD)
          item->shadow[i] = GCN_BYTE_STALE;
      memcpy (item->snapshot + start, item->host + start, length);
    }
}

/* Whether a result is read is judged by the order in which a kernel's instructions first reach the item.  */
void
contents_touch (const struct gcn_actor *actor)
{
  struct item *item = items_at (actor->address);
  if (!item)
    return;
  if (item->snapshot && item->compared_at != active_number)
    mark_stale (item);
  if (item->compared_at != active_number)
    item->touch_count = 0;
  item->compared_at = active_number;

  const uint64_t instruction = actor->code + actor->write;
  for (size_t i = 0; i < item->touch_count; i++)
    if (item->touched_by[i] == instruction)
      return;
  if (item->touch_count < MAX_TOUCHES)
    item->touched_by[item->touch_count++] = instruction;
  else if (actor->write)
    return;
  item->unread = actor->write ? *actor : (struct gcn_actor){ 0 };
  item->unread_site = active_site;
}

void
contents_end (struct item *item)
{
  if (item->label.kind == ITEM_MAPPED && item->unread.code)
    found_dropped (item);
  if (item->label.kind != ITEM_INTERNAL && HOOKS.oldest_unordered)
    queues_access (item, 0, item->label.size, true, "removal");
}
