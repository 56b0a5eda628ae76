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
  int device, callers_device;
  struct gcnsolve_result result; /* Of the current call.  */
  jmp_buf *on_failure;
  struct allocation *allocations;
  size_t host_bytes;
  double *sums, *short_sums, *host_sums;
  size_t sums_capacity;
};

bool has_gpu (void);
/* Load the module for API, enter device NUMBER (if negative, the current one), and name it in the result.  */
void open_device (struct context *context, enum gcnsolve_api api, int number);
/* Make the handle's device the thread's, and tell whether kernels run there; give the caller's back.  */
bool enter_device (struct context *context);
void leave_device (const struct context *context);

void explain (struct context *context, enum gcnsolve_status status, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));
#define FAIL(context, ...) (explain (context, __VA_ARGS__), longjmp (*(context)->on_failure, 1))

static inline bool
is_offloading (const struct context *context)
{
  return context->module->select;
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

void upload (const struct context *context, void *to, const void *from, size_t size);
void download (const struct context *context, void *to, const void *from, size_t size);
void clear (const struct context *context, void *device_memory, size_t size);

/* Free everything that lasts no longer than LIFETIME.  */
void release (struct context *context, enum lifetime lifetime);

/* Room for a kernel's COUNT sums over ITEMS, until the next call; and their totals.  */
struct sums prepare_sums (struct context *context, int32_t items, int32_t count);
void total_sums (struct context *context, struct sums sums, int32_t count, double *totals);

static inline double
total_sum (struct context *context, struct sums sums)
{
  double total;
  total_sums (context, sums, 1, &total);
  return total;
}

/* A schedule of independent items, valid in the enclosing block.  */
#define ALL_AT_ONCE(items, item_cost)                                                                                  \
  ((struct schedule){ .bounds = (const int32_t[]){ 0, items }, .stages = 1, .cost = item_cost })

static inline int64_t
divide_up (int64_t size, int64_t unit)
{
  return (size + unit - 1) / unit;
}
