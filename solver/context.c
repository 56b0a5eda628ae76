#include "solver/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum
{
  HUGE_PAGE = 2 << 20,
  ALIGNMENT = 256,
  MOST_SUMS_TO_DOWNLOAD = (MAX_TERMS + 1) * TOTAL_STRIPES
};

struct allocation
{
  struct allocation *next;
  enum lifetime lifetime;
  enum
  {
    HEAP,
    MAPPING,
    DEVICE
  } kind;
  void *memory;
  size_t size;
};

void
explain (struct context *context, enum gcnsolve_status status, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  vsnprintf (context->result.message, sizeof context->result.message, format, args);
  va_end (args);
  context->result.status = status;
}

/* Linux grants more than it has, and kills the process later.  */
bool
host_has_room (const struct context *context, double bytes)
{
  return (double)context->host_bytes + bytes < (double)sysconf (_SC_PHYS_PAGES) * (double)sysconf (_SC_PAGESIZE);
}

static void *
obtain (const struct context *context, const struct allocation *wanted)
{
  if (wanted->kind == DEVICE)
    return context->module->allocate (wanted->size);
  if (wanted->kind == HEAP)
    return calloc (wanted->size, 1);
  if (!host_has_room (context, (double)wanted->size))
    return NULL;
  void *memory = mmap (NULL, wanted->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

/* Return the first multiple of ALIGNMENT in a new allocation.  */
static char *
allocate (struct context *context, struct allocation wanted, size_t alignment)
{
  struct allocation *record = malloc (sizeof *record);
  wanted.size += alignment;
  if (!record || !(wanted.memory = obtain (context, &wanted)))
    {
      free (record);
      FAIL (context, GCNSOLVE_OUT_OF_MEMORY, "the system is too large for %s memory: another %zu MiB are not available",
            wanted.kind == DEVICE ? "the device's" : "the host's", (wanted.size >> 20) + 1);
    }
  wanted.next = context->allocations;
  *record = wanted;
  context->allocations = record;
  context->host_bytes += wanted.kind == DEVICE ? 0 : wanted.size;
  return (char *)wanted.memory + -(uintptr_t)wanted.memory % alignment;
}

void *
host_allocate (struct context *context, enum lifetime lifetime, size_t size)
{
  if (size < HUGE_PAGE / 2)
    return allocate (context, (struct allocation){ .lifetime = lifetime, .kind = HEAP, .size = size }, ALIGNMENT);
  /* Faults on small pages would cost more than the set-up's arithmetic.  Staggered starts spare the caches.  */
  const size_t stagger = context->host_bytes / 4096 % 61 * 5 * ALIGNMENT;
  const struct allocation wanted = { .lifetime = lifetime, .kind = MAPPING, .size = stagger + size + HUGE_PAGE / 4 };
  char *memory = allocate (context, wanted, HUGE_PAGE);
  madvise (memory, wanted.size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return memory + stagger;
}

static void *
allocate_remotely (struct context *context, enum lifetime lifetime, size_t size)
{
  return allocate (context, (struct allocation){ .lifetime = lifetime, .kind = DEVICE, .size = size }, ALIGNMENT);
}

void *
device_allocate (struct context *context, enum lifetime lifetime, size_t size)
{
  if (!is_offloading (context))
    return host_allocate (context, lifetime, size);
  void *memory = allocate_remotely (context, lifetime, size);
  clear (context, memory, size);
  return memory;
}

const void *
device_view (struct context *context, enum lifetime lifetime, const void *memory, size_t size)
{
  if (!is_offloading (context))
    return memory;
  void *copy = allocate_remotely (context, lifetime, size);
  upload (context, copy, memory, size);
  return copy;
}

const void *
host_view (struct context *context, enum lifetime lifetime, const void *memory, size_t size)
{
  if (!is_offloading (context))
    return memory;
  void *copy = host_allocate (context, lifetime, size);
  download (context, copy, memory, size);
  return copy;
}

void
upload (const struct context *context, void *to, const void *from, size_t size)
{
  if (!is_offloading (context))
    memcpy (to, from, size);
  else if (size > 0)
    context->module->upload (to, from, size);
}

void
download (const struct context *context, void *to, const void *from, size_t size)
{
  if (!is_offloading (context))
    memcpy (to, from, size);
  else if (size > 0)
    context->module->download (to, from, size);
}

void
clear (const struct context *context, void *device_memory, size_t size)
{
  const struct clear_args args = { device_memory, (int64_t)(size / sizeof (int32_t)) };
  context->module->clear (&args, ALL_AT_ONCE ((int32_t)divide_up (args.count, STRETCH), STRETCH / LANES));
}

void
release (struct context *context, enum lifetime lifetime)
{
  for (struct allocation **link = &context->allocations, *record; (record = *link);)
    {
      if (record->lifetime < lifetime)
        {
          link = &record->next;
          continue;
        }
      if (record->kind == DEVICE)
        context->module->release (record->memory);
      else if (record->kind == MAPPING)
        munmap (record->memory, record->size);
      else
        free (record->memory);
      context->host_bytes -= record->kind == DEVICE ? 0 : record->size;
      *link = record->next;
      free (record);
    }
}

struct sums
prepare_sums (struct context *context, int32_t items, int32_t count)
{
  const size_t size = sizeof (double) * (size_t)items * (size_t)count;
  if (!context->short_sums)
    {
      context->host_sums = HOST_ARRAY (context, FOR_HANDLE, double, MOST_SUMS_TO_DOWNLOAD);
      context->short_sums = device_allocate (context, FOR_HANDLE, sizeof (double) * MOST_SUMS_TO_DOWNLOAD);
    }
  if (size > context->sums_capacity)
    {
      context->sums = device_allocate (context, FOR_HANDLE, 2 * size);
      context->sums_capacity = 2 * size;
    }
  return (struct sums){ context->sums, items };
}

/* The order of the additions is fixed, so that a solve gives the same bits every time.  */
void
total_sums (struct context *context, struct sums sums, int32_t count, double *totals)
{
  if ((int64_t)sums.items * count > MOST_SUMS_TO_DOWNLOAD)
    {
      const struct total_args args = { sums, { context->short_sums, TOTAL_STRIPES }, count };
      context->module->total (&args, ALL_AT_ONCE (TOTAL_STRIPES, sums.items / TOTAL_STRIPES * count / LANES + 1));
      sums = args.out;
    }
  download (context, context->host_sums, sums.values, sizeof (double) * (size_t)sums.items * (size_t)count);
  for (int32_t j = 0; j < count; j++)
    {
      double total = 0;
      for (int32_t i = 0; i < sums.items; i++)
        total += context->host_sums[j * sums.items + i];
      totals[j] = total;
    }
}
