/* directive.h - What a host thread is doing inside libgomp.  A record lives on the stack of the function that forwards
   the directive or routine, and the thread's records are chained, as a region that runs on the host may hold more.  */
#pragma once
#include "libgomp-shim/abi.h"
#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/observe.h"

enum construct_effect
{
  CONSTRUCT_PLAIN,   /* Allocates, copies or waits without looking at mappings.  */
  CONSTRUCT_COMPUTE, /* Maps, launches and unmaps.  */
  CONSTRUCT_MAPS,
  CONSTRUCT_UNMAPS,
  CONSTRUCT_UPDATES
};

struct construct
{
  const char *name;
  enum construct_effect effect;
};

/* A device number beside OpenMP's, GOMP_DEVICE_ICV and GOMP_DEVICE_HOST_FALLBACK.  */
#define DEVICE_ACC_CURRENT INT32_MIN

struct directive
{
  const struct construct *construct;
  const void *caller; /* A return address in the user's code.  */
  int device;
  size_t count;
  void **addresses;
  size_t *sizes;
  unsigned short *kinds;
  void (*region) (void *);
  int async;          /* OpenACC's queue.  */
  bool nowait;        /* Some of the work may be done later, by an OpenMP task.  */
  bool may_run_tasks; /* It waits for dependences, and may do other directives' work meanwhile.  */
  bool resuming;      /* The end of a data region, whose start has been counted.  */
  bool lends_memory;  /* The program gives the device memory to map to.  */
  void *acc_region;   /* libgomp's record of an OpenACC data region.  */
  struct directive *outer;

  /* Used only while observing.  */
  struct site *site;
  uint64_t start_ns;
  bool on_host;
};

/* One item of a directive that has storage of its own.  */
struct clause
{
  const char *start;
  size_t size;
  bool to_device, always, implicit, must_be_present, must_be_absent;
};

extern THREAD_LOCAL struct directive *current_directive;

#define CALLER __builtin_return_address (0)
#define DIRECTIVE(construct_, device_, ...)                                                                            \
  { .construct = (construct_), .caller = CALLER, .device = (device_), __VA_ARGS__ }
#define CLAUSES_OF(directive) (directive).count, (directive).addresses, (directive).sizes, (directive).kinds
#define WITH_CLAUSES .count = count, .addresses = addresses, .sizes = sizes, .kinds = kinds

/* False if item INDEX is a pointer, a private value or otherwise no mapping.  */
bool directive_clause (const struct directive *directive, size_t index, struct clause *clause);
bool directive_covers (const struct directive *directive, const void *address);

/* The OpenMP number of the device, or a negative number for the host.  */
int directive_device (const struct directive *directive);

/* Bring the table of present data up to date after DIRECTIVE.  */
void directive_note_mappings (const struct directive *directive);

enum
{
  USED_OPENMP = 1,
  USED_OPENACC = 2
};
extern atomic_uint models_used;
void directive_first_of_model (unsigned model);

static inline void
directive_enter (struct directive *directive)
{
  const unsigned model = directive->device == DEVICE_ACC_CURRENT ? USED_OPENACC : USED_OPENMP;
  if (!(models_used & model) && directive->device != GOMP_DEVICE_HOST_FALLBACK)
    directive_first_of_model (model);
  if (observing_maybe ())
    observe_enter (directive);
  directive->outer = current_directive;
  current_directive = directive;
}

static inline void
directive_leave (struct directive *directive)
{
  current_directive = directive->outer;
  if (directive->site)
    observe_leave (directive);
  if (directive->construct->effect == CONSTRUCT_MAPS || directive->construct->effect == CONSTRUCT_UNMAPS)
    directive_note_mappings (directive);
}

/* A data region ends with a call that has no arguments.  These keep its start for that, and make the call.  */
struct data_region;
void data_region_push (struct data_region **stack, const struct directive *start);
void data_region_end (struct data_region **stack, void (*end) (void));
