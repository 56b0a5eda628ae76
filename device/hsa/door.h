/* door.h - What the files of our HSA runtime share.  It behaves as AMD's does with a discrete GPU, strictness
   included; docs/rocr.md lists the rules.  */
#pragma once
#include "common/hsa-api.h"
#include "device/machine/aql.h"
#include "device/machine/bell.h"
#include "device/machine/block.h"

#include <string.h>

/* Begins each entry point: the runtime must be up, and the arguments must satisfy CONDITION.  */
#define REQUIRE(condition)                                                                                             \
  do                                                                                                                   \
    {                                                                                                                  \
      if (!runtime_is_up ())                                                                                           \
        return HSA_STATUS_ERROR_NOT_INITIALIZED;                                                                       \
      if (!(condition))                                                                                                \
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;                                                                      \
    }                                                                                                                  \
  while (0)

/* One case of a get_info call, whose result goes to VALUE.  */
#define ANSWER(attribute, type, ...)                                                                                   \
  case attribute:                                                                                                      \
    memcpy (value, &(type){ __VA_ARGS__ }, sizeof (type));                                                             \
    return HSA_STATUS_SUCCESS

/* The suffixes of the atomic calls, deprecated ones included.  */
#define FOR_LOAD_ORDERS(X) X (relaxed) X (acquire) X (scacquire)
#define FOR_UPDATE_ORDERS(X) FOR_LOAD_ORDERS (X) X (release) X (screlease) X (acq_rel) X (scacq_screl)

enum
{
  MAX_QUEUES = 128,
  MIN_QUEUE_SIZE = 64,
  MAX_QUEUE_SIZE = 131072
};

/* runtime.c */

bool runtime_is_up (void);

/* The head of whatever has a handle and is destroyed at shut-down.  The function also tells the kinds apart.  */
struct object
{
  void (*destroy) (struct object *object);
  uint64_t handle;
  LIST_ENTRY (object) link;
};

void object_add (struct object *object, uint64_t handle, void (*destroy) (struct object *));
void *object_find (uint64_t handle, void (*destroy) (struct object *));
bool object_destroy (uint64_t handle, void (*destroy) (struct object *));

/* agent.c */

void agents_start (void);

/* NULL stands for the CPU.  */
hsa_agent_t agent_of (const struct gpu *gpu);
bool agent_lookup (hsa_agent_t agent, struct gpu **gpu);

/* The GPUs among AGENTS; false if one is invalid.  */
bool agents_to_set (const hsa_agent_t *agents, size_t count, gpu_set *set);

/* Whether every visible GPU reaches all host memory.  */
bool agents_are_unified (void);

/* The first GPU that ROCR_VISIBLE_DEVICES shows, or NULL.  */
struct gpu *first_visible_gpu (void);

/* signal.c */

struct signal
{
  amd_signal_t shared;
  struct bell bell;
  atomic_uint holders;      /* The program, and each wait for any of several signals.  */
  atomic_uint spun_in_vain; /* The bell's count when spinning last failed.  */
  atomic_bool gpu_only;
  struct aql_queue *queue; /* Whose doorbell this is.  */
  struct signal *next_free;
};

/* Rings when a signal that has more than one holder changes.  */
extern struct bell held_signal_bell;

struct signal *signal_create (hsa_signal_value_t value);
struct signal *signal_lookup (hsa_signal_t handle);
void signal_release (struct signal *signal);
void signal_complete (amd_signal_t *shared);
bool signal_satisfies (struct signal *signal, hsa_signal_condition_t condition, hsa_signal_value_t operand,
                       hsa_signal_value_t *value);
void signals_stop (void);

/* event.c */

struct error_handler
{
  void (*callback) (hsa_status_t status, hsa_queue_t *queue, void *data);
  hsa_queue_t *queue;
  void *data;
};

/* Pass FAULT to the program on the event thread, and wait for that.  With nobody to take it, abort.  */
void event_deliver_fault (struct gpu *gpu, const struct fault *fault, struct error_handler handler);

bool on_event_thread (void);

/* Call before blocking.  An error handler that waits for the GPU would do so for ever, so this ends the process.  */
void event_forbid_wait_in_fault (void);
void events_stop (void);

/* copy.c */

void copies_start (void);
void copies_stop (void);
