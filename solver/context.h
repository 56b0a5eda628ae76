/* context.h - A handle's device, memory and way out.

   The context owns every allocation, so a failure can jump straight back to the entry point without leaking.
   Nothing may allocate or fail inside a parallel loop.  */
#pragma once
#include "include/gcnsolve.h"
#include "solver/kernels/interface.h"

#include <setjmp.h>

enum lifetime
{
  FOR_HANDLE,
  FOR_METHOD, /* Until another method is tried.  */
  FOR_SETUP,  /* The same, unless the values are known never to change.  */
  SCRATCH     /* Until the step that allocated it is over.  */
};

/* Host loops over fewer entries than this are not worth threads.  */
enum
{
  PARALLEL_ENTRIES = 100000
};

struct context
{
  const struct module *module;
  struct device_id
  {
    int type, number; /* An acc_device_t, and the number that the module's API gives the device.  */
  } device, callers_device;
  bool has_lost_device;
  struct gcnsolve_result result; /* Of the current call.  */
  jmp_buf *on_failure;
  struct allocation *allocations;
  size_t host_bytes;
  double *sums, *scalars; /* On the device.  */
  size_t sums_capacity;
  uint32_t relays; /* Started so far.  */
};

static inline void
clear_status (struct context *context)
{
  context->result.status = GCNSOLVE_OK;
  context->result.message[0] = '\0';
}

void set_status (struct context *context, enum gcnsolve_status status, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));
#define FAIL(context, ...) (set_status (context, __VA_ARGS__), longjmp (*(context)->on_failure, 1))

static inline bool
is_offloading (const struct context *context)
{
  return context->module && context->module->device;
}

/* Both give zeroed memory.  Large host blocks cost only the pages that are touched.  */
void *host_allocate (struct context *context, enum lifetime lifetime, size_t size);
void *device_allocate (struct context *context, enum lifetime lifetime, size_t size);
#define HOST_ARRAY(context, lifetime, type, count)                                                                     \
  ((type *)host_allocate (context, lifetime, sizeof (type) * (size_t)(count)))
bool host_has_room (const struct context *context, double bytes);

/* MEMORY as the other side sees it: a copy, or on host threads MEMORY itself.  */
const void *device_view (struct context *context, enum lifetime lifetime, const void *memory, size_t size);
const void *host_view (struct context *context, enum lifetime lifetime, const void *memory, size_t size);

/* Kernels are only queued.  This waits for them, as do the copies and the freeing of device memory.  */
void wait_for_kernels (struct context *context);
void upload (struct context *context, void *to, const void *from, size_t size);
void download (struct context *context, void *to, const void *from, size_t size);
void clear_memory (const struct context *context, void *device_memory, size_t size);

/* Free everything that lasts no longer than LIFETIME.  */
void release_memory (struct context *context, enum lifetime lifetime);

/* A schedule of independent items, valid in the enclosing block.  */
#define ALL_AT_ONCE(items, block_size, item_cost)                                                                      \
  ((struct schedule){ .bounds = (const int32_t[]){ 0, items }, .stages = 1, .cost = item_cost, .block = block_size })

static inline int64_t
divide_up (int64_t size, int64_t unit)
{
  return (size + unit - 1) / unit;
}
