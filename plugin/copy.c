#include "plugin/copy.h"

#include "plugin/device.h"
#include "plugin/options.h"

#include <string.h>
#include <sys/param.h>

#define PAGE 4096

static const size_t staging_sizes[GCN_STAGING_SIZES] = { PAGE, GCN_SMALL_COPY, GCN_COPY_PIECE / 4, GCN_COPY_PIECE };

/* The runtime unpins by host address alone, and overlapping pins need not be coherent, so no page is pinned twice.  */
static LIST_HEAD (, gcn_copy) pinned_copies;
static pthread_mutex_t pinned_lock = PTHREAD_MUTEX_INITIALIZER;

void
gcn_staging_init (struct gcn_device *device, hsa_amd_memory_pool_t source)
{
  for (size_t i = 0; i < GCN_STAGING_SIZES; i++)
    gcn_buffer_pool_init (&device->staging[i], device->agent, source, staging_sizes[i]);
}

struct gcn_buffer *
gcn_staging_take (struct gcn_device *device, size_t size, struct gcn_error *err)
{
  size_t i = 0;
  while (i + 1 < GCN_STAGING_SIZES && staging_sizes[i] < size)
    i++;
  return gcn_buffer_take (&device->staging[i], err);
}

/* With two pieces or more, the host stages one while the device moves another.  */
static size_t
piece_size (const struct gcn_copy *copy)
{
  return MIN (MAX (copy->size - copy->size / 2, GCN_SMALL_COPY), GCN_COPY_PIECE);
}

static void *
host_side (const struct gcn_copy *copy)
{
  return copy->direction == GCN_TO_DEVICE ? (void *)copy->source : copy->destination;
}

static bool
share_a_page (const struct gcn_copy *a, const struct gcn_copy *b)
{
  const uintptr_t a_start = (uintptr_t)host_side (a), b_start = (uintptr_t)host_side (b);
  return a_start / PAGE <= (b_start + b->size - 1) / PAGE && b_start / PAGE <= (a_start + a->size - 1) / PAGE;
}

static bool
claim_pages (struct gcn_copy *copy)
{
  const struct gcn_copy *other;
  pthread_mutex_lock (&pinned_lock);
  LIST_FOREACH (other, &pinned_copies, pinned_link)
  if (share_a_page (copy, other))
    break;
  if (!other)
    LIST_INSERT_HEAD (&pinned_copies, copy, pinned_link);
  pthread_mutex_unlock (&pinned_lock);
  return !other;
}

static void
disclaim_pages (struct gcn_copy *copy)
{
  pthread_mutex_lock (&pinned_lock);
  LIST_REMOVE (copy, pinned_link);
  pthread_mutex_unlock (&pinned_lock);
  copy->pinned = NULL;
}

/* Read-only pages cannot be pinned.  */
static void
try_to_pin (struct gcn_copy *copy)
{
  if (claim_pages (copy)
      && gcn_hsa.amd_memory_lock (host_side (copy), copy->size, &copy->device->agent, 1, &copy->pinned)
             != HSA_STATUS_SUCCESS)
    disclaim_pages (copy);
}

static void
drop_piece (struct gcn_copy_piece *piece)
{
  gcn_fence_release (piece->fence);
  gcn_buffer_release (piece->staging);
}

/* After a failure, a piece may still be using its buffer or the user's pages.  */
static void
release (struct gcn_copy *copy)
{
  while (copy->piece_count > 0)
    {
      struct gcn_copy_piece *piece = &copy->pieces[--copy->piece_count];
      gcn_fence_await (piece->fence);
      drop_piece (piece);
    }
  if (copy->pinned)
    {
      gcn_hsa.amd_memory_unlock (host_side (copy));
      disclaim_pages (copy);
    }
  gcn_fence_release (copy->after);
  copy->after = NULL;
}

static bool
submit_piece (const struct gcn_copy *copy, const struct gcn_copy_piece *piece, struct gcn_error *err)
{
  const struct gcn_device *device = copy->device;
  void *to = (char *)copy->destination + piece->offset;
  const void *from = (const char *)copy->source + piece->offset;
  void *reachable = piece->staging ? piece->staging->bytes : copy->pinned;
  hsa_agent_t to_agent = device->agent, from_agent = device->agent;
  if (copy->direction == GCN_TO_DEVICE)
    {
      if (piece->staging)
        memcpy (piece->staging->bytes, from, piece->size);
      from = reachable;
      from_agent = device->host;
    }
  else if (copy->direction == GCN_FROM_DEVICE)
    {
      to = reachable;
      to_agent = device->host;
    }
  const hsa_signal_t *after = copy->after && gcn_fence_state (copy->after) == GCN_PENDING ? &copy->after->signal : NULL;
  return gcn_hsa_ok (gcn_hsa.amd_memory_async_copy (to, to_agent, from, from_agent, piece->size, after ? 1 : 0, after,
                                                    piece->fence->signal),
                     "start a copy", err);
}

static bool
start_piece (struct gcn_copy *copy, struct gcn_error *err)
{
  const bool staged = copy->direction != GCN_ON_DEVICE && !copy->pinned;
  struct gcn_copy_piece piece = { .offset = copy->started, .size = copy->size - copy->started };
  if (staged)
    {
      piece.size = MIN (piece.size, piece_size (copy));
      piece.staging = gcn_staging_take (copy->device, piece.size, err);
      if (!piece.staging)
        return false;
    }
  piece.fence = gcn_fence_take (&copy->device->fences, err);
  if (!piece.fence || !submit_piece (copy, &piece, err))
    {
      drop_piece (&piece);
      return false;
    }
  copy->pieces[copy->piece_count++] = piece;
  copy->started += piece.size;
  return true;
}

static bool
start_pieces (struct gcn_copy *copy, struct gcn_error *err)
{
  while (copy->started < copy->size && copy->piece_count < sizeof copy->pieces / sizeof *copy->pieces)
    if (!start_piece (copy, err))
      {
        release (copy);
        return false;
      }
  return true;
}

static void
collect_piece (struct gcn_copy *copy)
{
  struct gcn_copy_piece *piece = &copy->pieces[0];
  if (piece->staging && copy->direction == GCN_FROM_DEVICE)
    memcpy ((char *)copy->destination + piece->offset, piece->staging->bytes, piece->size);
  drop_piece (piece);
  copy->pieces[0] = copy->pieces[1];
  copy->piece_count--;
}

static bool
check_range (struct gcn_device *device, const void *address, size_t size, struct gcn_error *err)
{
  struct gcn_block_info block;
  if (!address)
    return gcn_fail (err, "cannot copy %zu bytes: the address on device %d is null", size, device->number);
  if (!gcn_memory_find (&device->memory, address, &block))
    return true;
  const size_t offset = (uintptr_t)address - block.start;
  return (offset <= block.size && size <= block.size - offset)
         || gcn_fail (err, "cannot copy %zu bytes at offset %zu of a block of %zu bytes on device %d", size, offset,
                      block.size, device->number);
}

bool
gcn_copy_check (const struct gcn_copy *copy, struct gcn_error *err)
{
  return copy->size == 0
         || ((copy->direction == GCN_TO_DEVICE || check_range (copy->device, copy->source, copy->size, err))
             && (copy->direction == GCN_FROM_DEVICE || check_range (copy->device, copy->destination, copy->size, err)));
}

bool
gcn_copy_is_one_piece (const struct gcn_copy *copy)
{
  return copy->size > 0 && copy->size <= piece_size (copy) && copy->size <= gcn_options.pin_threshold;
}

bool
gcn_copy_start (struct gcn_copy *copy, struct gcn_error *err)
{
  if (copy->direction != GCN_ON_DEVICE && copy->size > gcn_options.pin_threshold)
    try_to_pin (copy);
  return start_pieces (copy, err);
}

enum gcn_state
gcn_copy_advance (struct gcn_copy *copy, struct gcn_error *err)
{
  while (copy->piece_count > 0)
    {
      const enum gcn_state state = gcn_fence_state (gcn_copy_fence (copy));
      if (state == GCN_PENDING)
        return state;
      if (state == GCN_FAILED)
        {
          release (copy);
          gcn_fail (err, "device %d failed to copy %zu bytes from %p to %p", copy->device->number, copy->size,
                    copy->source, copy->destination);
          return state;
        }
      collect_piece (copy);
      if (!start_pieces (copy, err))
        return GCN_FAILED;
    }
  release (copy);
  return GCN_DONE;
}

struct gcn_fence *
gcn_copy_fence (const struct gcn_copy *copy)
{
  return copy->piece_count > 0 ? copy->pieces[0].fence : NULL;
}

bool
gcn_copy_finish (struct gcn_copy *copy, struct gcn_error *err)
{
  enum gcn_state state;
  do
    {
      if (copy->piece_count > 0)
        gcn_fence_await (gcn_copy_fence (copy));
      state = gcn_copy_advance (copy, err);
    }
  while (state == GCN_PENDING);
  return state == GCN_DONE;
}

bool
gcn_copy_now (struct gcn_device *device, enum gcn_direction direction, void *destination, const void *source,
              size_t size, struct gcn_error *err)
{
  struct gcn_copy copy = { device, direction, destination, source, .size = size };
  return gcn_copy_start (&copy, err) && gcn_copy_finish (&copy, err);
}

/* The runtime fills only whole words.  */
bool
gcn_fill_now (struct gcn_device *device, void *destination, uint8_t byte, size_t size, struct gcn_error *err)
{
  const uint32_t word = byte * 0x01010101U;
  const size_t head = MIN (-(uintptr_t)destination % sizeof word, size);
  const size_t words = (size - head) / sizeof word, tail = (size - head) % sizeof word;
  char *start = destination;
  return (size == 0 || check_range (device, destination, size, err))
         && gcn_copy_now (device, GCN_TO_DEVICE, start, &word, head, err)
         && (words == 0 || gcn_hsa_ok (gcn_hsa.amd_memory_fill (start + head, word, words), "fill device memory", err))
         && gcn_copy_now (device, GCN_TO_DEVICE, start + size - tail, &word, tail, err);
}
