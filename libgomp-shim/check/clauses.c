#include "libgomp-shim/check/clauses.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum
{
  GAP = 256,
  ALIGNMENT_SHIFT = 8
};

static unsigned
kind_of (const struct directive *directive, size_t index)
{
  return directive->kinds[index] & MAP_KIND_MASK;
}

/* Whether libgomp writes a pointer to the device for it.  */
static bool
is_pointer (unsigned kind)
{
  return kind == GOMP_MAP_POINTER || kind == GOMP_MAP_ALWAYS_POINTER || kind == GOMP_MAP_FORCE_DEVICEPTR
         || kind == GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION || kind == GOMP_MAP_ATTACH
         || kind == GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION;
}

static uint64_t
device_address (const void *host, int device)
{
  return (uintptr_t)omp_get_mapped_ptr (host, device);
}

static void *
grow (void *array, size_t count, size_t size)
{
  array = reallocarray (array, count + 1, size);
  if (!array)
    shim_fatal ("out of host memory");
  return array;
}

/* The bytes that clause INDEX takes in a new block.  LAST is set to the last clause that lies within them.  */
static uint64_t
room_for (const struct directive *directive, size_t index, int device, size_t *last)
{
  const char *start = directive->addresses[index];
  const unsigned kind = kind_of (directive, index);
  struct clause clause;
  *last = index + (kind == GOMP_MAP_STRUCT ? directive->sizes[index] : 0);
  if (kind == GOMP_MAP_FIRSTPRIVATE)
    return directive->sizes[index];
  if (kind == GOMP_MAP_STRUCT)
    return (const char *)directive->addresses[*last] + directive->sizes[*last] - start;
  if (kind != GOMP_MAP_POINTER && !directive_clause (directive, index, &clause))
    return 0;
  while (kind == GOMP_MAP_TO_PSET && *last + 1 < directive->count && is_pointer (kind_of (directive, *last + 1))
         && (uintptr_t)directive->addresses[*last + 1] - (uintptr_t)start < directive->sizes[index])
    ++*last;
  if (libgomp ()->omp_target_is_present (start, device))
    return 0;
  return kind == GOMP_MAP_POINTER ? sizeof (void *) : directive->sizes[index];
}

/* libgomp 12, which alone lacks omp_get_mapped_ptr, leaves OpenACC's table to the plugin.  */
bool
clauses_have_table (const struct directive *directive)
{
  return directive->region && (directive->device != DEVICE_ACC_CURRENT || libgomp ()->omp_get_mapped_ptr);
}

/* This follows libgomp's packing.  Where it errs, a gap is smaller, and nothing worse.  */
unsigned short *
clauses_spread (const struct directive *directive, int device)
{
  static THREAD_LOCAL unsigned short *kinds;
  kinds = memcpy (grow (kinds, directive->count, sizeof *kinds), directive->kinds, directive->count * sizeof *kinds);
  uint64_t end = clauses_have_table (directive) ? directive->count * sizeof (void *) : 0;
  for (size_t i = 0, last; i < directive->count; i = last + 1)
    {
      const uint64_t size = room_for (directive, i, device, &last);
      if (!size)
        continue;
      /* The gap after the last item is libgomp's allowance for aligning the block.  */
      unsigned log2 = MAX (kinds[i] >> ALIGNMENT_SHIFT, __builtin_ctz (2 * GAP));
      while (end && -end % (UINT64_C (1) << log2) < GAP)
        log2++;
      kinds[i] = kind_of (directive, i) | log2 << ALIGNMENT_SHIFT;
      end = roundup (end, UINT64_C (1) << log2) + size;
    }
  return kinds;
}

static void
add_data (const struct directive *directive, size_t index, int device)
{
  struct clause clause;
  const uint64_t address = directive_clause (directive, index, &clause) ? device_address (clause.start, device) : 0;
  const bool is_descriptor = kind_of (directive, index) == GOMP_MAP_TO_PSET, filled = clause.to_device || is_descriptor;
  const struct label label = { is_descriptor ? ITEM_INTERNAL : ITEM_MAPPED, address, clause.size, .made = active_site };
  pthread_mutex_lock (&items_lock);
  struct item *item = address ? items_add (&label, clause.start, filled ? GCN_BYTE_GOOD : GCN_BYTE_UNSET) : NULL;
  if (item && !is_descriptor)
    names_find (directive->caller, clause.start, &item->label.variable);
  if (item && filled)
    contents_fill (item);
  pthread_mutex_unlock (&items_lock);
}

static void
add_pointer (const struct directive *directive, size_t index, int device)
{
  const char *host = directive->addresses[index];
  const uint64_t address = host && is_pointer (kind_of (directive, index)) ? device_address (host, device) : 0;
  if (!address)
    return;
  pthread_mutex_lock (&items_lock);
  const struct item *holder = items_at (address);
  if (holder)
    memset (holder->shadow + (address - holder->label.address), GCN_BYTE_GOOD, sizeof (void *));
  else
    items_add (&(struct label){ ITEM_INTERNAL, address, sizeof (void *), .made = active_site }, NULL, GCN_BYTE_GOOD);
  pthread_mutex_unlock (&items_lock);
}

void
clauses_add_items (const struct directive *directive, int device)
{
  for (size_t i = 0; i < directive->count; i++)
    add_data (directive, i, device);
  for (size_t i = 0; i < directive->count; i++)
    add_pointer (directive, i, device);
}

void
clauses_add_arguments (const struct directive *directive, uint64_t address, const uint64_t *table)
{
  items_add (&(struct label){ ITEM_INTERNAL, address, directive->count * sizeof *table, .made = active_site }, NULL,
             GCN_BYTE_GOOD);
  for (size_t i = 0; i < directive->count; i++)
    if (kind_of (directive, i) == GOMP_MAP_FIRSTPRIVATE)
      items_add (&(struct label){ ITEM_INTERNAL, table[i], directive->sizes[i], .made = active_site },
                 directive->addresses[i], GCN_BYTE_GOOD);
}

/* libgomp frees a block only with its last item.  */
static uint64_t *leaving;

void
clauses_before_unmapping (const struct directive *directive, int device)
{
  leaving = grow (leaving, directive->count, sizeof *leaving);
  struct clause clause;
  for (size_t i = 0; i < directive->count; i++)
    leaving[i] = directive_clause (directive, i, &clause) ? device_address (clause.start, device) : 0;
}

void
clauses_after_unmapping (const struct directive *directive, int device)
{
  for (size_t i = 0; i < directive->count; i++)
    if (leaving[i] && !libgomp ()->omp_target_is_present (directive->addresses[i], device))
      {
        pthread_mutex_lock (&items_lock);
        struct item *item = items_at (leaving[i]);
        if (item && item->label.kind == ITEM_MAPPED)
          items_remove (item);
        pthread_mutex_unlock (&items_lock);
      }
}
