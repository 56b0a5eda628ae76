/* watch.h - What the checker keeps for each executor, and what its parts share.  */
#pragma once
#include "common/check.h"
#include "device/check/instrument.h"
#include "device/execute/executor.h"

/* Memory as the checker sees it.  Without a shadow, nothing is known of it.  */
struct view
{
  struct gcn_span span;
  uint8_t *host;
  bool team_local;
};

/* The shadow and history of a stack or of LDS.  */
struct local_memory
{
  uint64_t capacity;
  uint8_t *shadow;
  union gcn_access *history;
  bool marked;
};

enum
{
  VIEWS = 256,
  POLLS = 61
};

struct watch
{
  struct view views[VIEWS]; /* By instruction.  */
  struct local_memory stacks[MAX_WAVES], lds;
  struct origin
  {
    struct gcn_actor load; /* The latest of undefined bytes in a mapped item or allocation.  */
    bool derived;          /* The latest anywhere had been computed.  */
  } origins[MAX_WAVES];
  struct poll
  {
    uint64_t address, value;
    uint64_t count, since; /* Of atomic accesses that have found the value.  */
  } polls[POLLS];
  bool registers_marked;
};

/* One call of a probe.  */
struct event
{
  struct wave *wave;
  uint64_t code;
  uint32_t bytes;
  bool write;
};

extern struct gcn_check_hooks *shim;

/* watch.c  */
/* Fill VIEW for ADDRESS.  If that is not valid, return false and set *WHY.  */
bool watch_find (struct wave *wave, uint64_t address, struct view *view, enum gcn_finding_kind *why);
struct gcn_actor watch_actor (const struct event *event, uint64_t address, uint32_t lane);

/* Where the stack of wave INDEX of the group starts.  From GCC 13 on, stacks lie in the device's memory.  */
static inline uint64_t
watch_stack_start (const struct executor *executor, uint64_t index)
{
  const struct kernel *kernel = &executor->run->kernel;
  const uint64_t earlier = (uint64_t)executor->group[0] * kernel->dispatch->group_size[2];
  return kernel->own_stacks ? kernel->own_stacks + (earlier + index) * kernel->stack_size
                            : executor->stacks + index * STACK_STRIDE;
}

/* The wave whose stack holds ADDRESS; the group's number of waves or more, if there is none.  */
static inline uint64_t
watch_stack_at (const struct executor *executor, uint64_t address)
{
  const struct kernel *kernel = &executor->run->kernel;
  const uint64_t stride = kernel->own_stacks ? kernel->stack_size : STACK_STRIDE;
  return (address - watch_stack_start (executor, 0)) / stride;
}

/* NULL unless ADDRESS is valid.  */
static inline const struct view *
watch_memory (const struct event *event, uint64_t address)
{
  struct view *view = &event->wave->executor->watch->views[event->code / 8 % VIEWS];
  enum gcn_finding_kind why;
  return address - view->span.address < view->span.size || watch_find (event->wave, address, view, &why) ? view : NULL;
}

/* NULL unless it has a shadow too.  */
static inline const struct view *
watch_view (const struct event *event, uint64_t address)
{
  const struct view *view = watch_memory (event, address);
  return view && view->span.shadow ? view : NULL;
}

/* place.c  */
/* CODE if the user wrote it; else the wave's innermost call in the user's code.  */
uint64_t place_in_user_code (const struct wave *wave, uint64_t code);
void place_describe (uint64_t code, char *text, size_t size);

/* undefined.c.  For a scalar, LANES is 0 and shadows have a bit for each bit; else for each lane.  */
uint64_t undefined_load (const struct event *event, const uint64_t *addresses, uint64_t lanes);
void undefined_store (const struct event *event, const uint64_t *addresses, uint64_t lanes, uint64_t shadow, bool copy);
void undefined_use (const struct event *event, enum gcn_finding_kind kind, uint64_t lanes);

/* waits.c.  Call it before each atomic or volatile access.  */
void waits_poll (const struct event *event, enum probe kind, uint64_t address, uint32_t lane);

/* races.c  */
void races_start_run (void);
void races_start_group (void);
void races_pass_barrier (void);
/* Whether the wave's accesses to VIEW are to be noted.  The second call comes before any write.  */
bool races_watch (const struct wave *wave, const struct view *view);
void races_will_write (struct wave *wave, const struct view *view);
void races_access (const struct event *event, uint64_t address, uint64_t data);
void races_access_lanes (const struct event *event, const uint64_t *addresses, uint64_t lanes, const void *data);
void races_synchronise (const struct event *event, enum probe kind, uint64_t address);
