#include "solver/context.h"

#include "solver/io/room.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum
{
  HUGE_PAGE = 2 << 20,
  ALIGNMENT = 256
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
set_status (struct context *context, enum gcnsolve_status status, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  vsnprintf (context->result.message, sizeof context->result.message, format, args);
  va_end (args);
  context->result.status = status;
}

bool
host_has_room (const struct context *context, double bytes)
{
  return fits_in_memory ((double)context->host_bytes + bytes);
}

static void *
obtain (const struct context *context, const struct allocation *wanted)
{
  if (wanted->kind == DEVICE)
    return context->module->device->allocate (wanted->size);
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
  clear_memory (context, memory, size);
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

static void
finish_kernels (struct context *context)
{
  context->has_lost_device |= is_offloading (context) && !context->module->device->finish ();
}

void
wait_for_kernels (struct context *context)
{
  finish_kernels (context);
  if (context->has_lost_device)
    FAIL (context, GCNSOLVE_NO_DEVICE, "a copy to or from %s failed; destroy the handle", context->result.device);
}

static void
transfer (struct context *context, void *to, const void *from, size_t size, bool is_upload)
{
  const struct device_access *device = context->module->device;
  wait_for_kernels (context);
  if (!device)
    memcpy (to, from, size);
  else if (size > 0)
    context->has_lost_device = !(is_upload ? device->upload : device->download) (to, from, size);
  wait_for_kernels (context);
}

void
upload (struct context *context, void *to, const void *from, size_t size)
{
  transfer (context, to, from, size, true);
}

void
download (struct context *context, void *to, const void *from, size_t size)
{
  transfer (context, to, from, size, false);
}

void
clear_memory (const struct context *context, void *device_memory, size_t size)
{
  const struct clear_args args = { device_memory, (int64_t)(size / sizeof (int32_t)) };
  context->module->clear (&args, ALL_AT_ONCE ((int32_t)divide_up (args.count, STRETCH), 1, STRETCH / LANES));
}

void
release_memory (struct context *context, enum lifetime lifetime)
{
  for (struct allocation **link = &context->allocations, *record; (record = *link);)
    {
      if (record->lifetime < lifetime)
        {
          link = &record->next;
          continue;
        }
      if (record->kind == DEVICE)
        {
          finish_kernels (context);
          context->module->device->release (record->memory);
        }
      else if (record->kind == MAPPING)
        munmap (record->memory, record->size);
      else
        free (record->memory);
      context->host_bytes -= record->kind == DEVICE ? 0 : record->size;
      *link = record->next;
      free (record);
    }
}
