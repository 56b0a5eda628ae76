/* undefined.c - Loads and stores that meet a shadow, or bring one, and uses of undefined values.  */
#include "device/check/watch.h"
#include "device/ir/guest.h"

#define EACH_BYTE UINT64_C (0x0101010101010101)

_Static_assert (GCN_BYTE_STALE == 1 && GCN_BYTE_UNSET == 2 && GCN_BYTE_DERIVED == 3, "bit 1 means undefined");

static struct origin *
origin_of (const struct event *event)
{
  const struct executor *executor = event->wave->executor;
  return &executor->watch->origins[event->wave - executor->waves];
}

static uint64_t
all_bits (const struct event *event)
{
  return UINT64_MAX >> (64 - 8 * event->bytes);
}

/* Returns the undefined bits.  A stale byte is reported once.  */
static uint64_t
load_one (const struct event *event, uint64_t address, uint32_t lane)
{
  const struct view *view = watch_view (event, address);
  if (!view)
    return 0;
  uint8_t *shadow = view->span.shadow + (address - view->span.address);
  const uint64_t marks = guest_load (shadow, __builtin_ctz (event->bytes));
  const uint64_t undefined = marks >> 1 & EACH_BYTE, stale = marks & EACH_BYTE & ~undefined;
  if (stale)
    {
      guest_store (shadow, __builtin_ctz (event->bytes), marks & ~stale);
      shim->report (&(struct gcn_finding){ .kind = GCN_FOUND_STALE, .actor = watch_actor (event, address, lane) });
    }
  if (!undefined || !(shim->checks & GCN_CHECK_UNINIT))
    return 0;
  event->wave->executor->watch->registers_marked = true;
  origin_of (event)->derived = marks & undefined;
  if (!view->team_local)
    origin_of (event)->load = watch_actor (event, address, lane);
  return undefined * UINT8_MAX;
}

uint64_t
undefined_load (const struct event *event, const uint64_t *addresses, uint64_t lanes)
{
  if (!lanes)
    return load_one (event, *addresses, 0);
  uint64_t undefined = 0;
  for (; lanes; lanes &= lanes - 1)
    {
      const uint32_t lane = __builtin_ctzll (lanes);
      undefined |= (uint64_t)(load_one (event, addresses[lane], lane) == all_bits (event)) << lane;
    }
  return undefined;
}

/* A wave that got its undefined value from another has no load of its own to blame.  */
static struct gcn_actor
blamed_load (const struct event *event)
{
  const struct origin *origin = origin_of (event);
  for (size_t i = 0; i < MAX_WAVES && !origin->load.code; i++)
    origin = &event->wave->executor->watch->origins[i];
  return origin->load;
}

/* A byte with any defined bit counts as defined, as when one bit-field of it has been set.  */
static uint64_t
whole_bytes (uint64_t bits)
{
  bits &= bits >> 4;
  bits &= bits >> 2;
  return bits & bits >> 1 & EACH_BYTE;
}

static inline void
store_one (const struct event *event, uint64_t address, uint32_t lane, uint64_t shadow, enum gcn_byte mark)
{
  const struct view *view = watch_view (event, address);
  if (!view)
    return;
  const uint64_t undefined = whole_bytes (shadow & all_bits (event));
  struct executor *executor = event->wave->executor;
  const uint64_t stack = watch_stack_at (executor, address);
  if (undefined && view->team_local)
    (stack < executor->wave_count ? &executor->watch->stacks[stack] : &executor->watch->lds)->marked = true;
  else if (undefined)
    shim->report (&(struct gcn_finding){
        .kind = GCN_FOUND_DERIVED, .actor = watch_actor (event, address, lane), .other = blamed_load (event) });
  guest_store (view->span.shadow + (address - view->span.address), __builtin_ctz (event->bytes), undefined * mark);
}

void
undefined_store (const struct event *event, const uint64_t *addresses, uint64_t lanes, uint64_t shadow, bool copy)
{
  const enum gcn_byte mark = copy && !origin_of (event)->derived ? GCN_BYTE_UNSET : GCN_BYTE_DERIVED;
  if (!lanes)
    store_one (event, *addresses, 0, shadow, mark);
  for (; lanes; lanes &= lanes - 1)
    {
      const uint32_t lane = __builtin_ctzll (lanes);
      store_one (event, addresses[lane], lane, -(shadow >> lane & 1), mark);
    }
}

void
undefined_use (const struct event *event, enum gcn_finding_kind kind, uint64_t lanes)
{
  shim->report (&(struct gcn_finding){ .kind = kind,
                                       .actor = watch_actor (event, 0, lanes ? __builtin_ctzll (lanes) : 0),
                                       .other = blamed_load (event) });
}
