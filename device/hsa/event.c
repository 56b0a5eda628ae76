/* event.c - The one thread that runs the program's signal handlers and error callbacks.  */
#include "device/hsa/door.h"
#include "device/machine/ending.h"

#include <stdlib.h>

enum
{
  MAX_SYSTEM_HANDLERS = 64
};

/* With no SIGNAL, FUNCTION is called once, at once.  */
struct handler
{
  struct signal *signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t operand;
  hsa_amd_signal_handler on_signal;
  void (*function) (void *);
  void *data;
  TAILQ_ENTRY (handler) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD (, handler) handlers = TAILQ_HEAD_INITIALIZER (handlers);
static pthread_t thread;
static bool started, stopping;
static _Thread_local bool is_event_thread, is_handling_fault;

static struct
{
  hsa_amd_system_event_callback_t callback;
  void *data;
} system_handlers[MAX_SYSTEM_HANDLERS];
static atomic_uint system_handler_count;

static void
drop (struct handler *handler)
{
  if (handler->signal)
    signal_release (handler->signal);
  free (handler);
}

static struct handler *
take_due (hsa_signal_value_t *value)
{
  struct handler *handler = TAILQ_FIRST (&handlers);
  while (handler && handler->signal && !signal_satisfies (handler->signal, handler->condition, handler->operand, value))
    handler = TAILQ_NEXT (handler, link);
  if (handler)
    TAILQ_REMOVE (&handlers, handler, link);
  return handler;
}

static void *
serve_events (void *unused)
{
  is_event_thread = true;
  pthread_mutex_lock (&lock);
  for (unsigned seen; seen = bell_peek (&held_signal_bell), !stopping;)
    {
      hsa_signal_value_t value = 0;
      struct handler *handler = take_due (&value);
      pthread_mutex_unlock (&lock);
      bool keep = false;
      if (!handler)
        bell_sleep (&held_signal_bell, seen, NO_DEADLINE);
      else if (handler->signal)
        keep = handler->on_signal (value, handler->data);
      else
        handler->function (handler->data);
      pthread_mutex_lock (&lock);
      if (keep)
        TAILQ_INSERT_TAIL (&handlers, handler, link);
      else if (handler)
        drop (handler);
    }
  pthread_mutex_unlock (&lock);
  return unused;
}

static hsa_status_t
add_handler (struct handler model)
{
  struct handler *handler = malloc (sizeof *handler);
  if (!handler)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *handler = model;
  if (handler->signal)
    handler->signal->holders++;
  pthread_mutex_lock (&lock);
  TAILQ_INSERT_TAIL (&handlers, handler, link);
  if (!started)
    thread = start_device_thread (serve_events, "softgcn-event");
  started = true;
  pthread_mutex_unlock (&lock);
  bell_ring (&held_signal_bell);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_signal_async_handler (hsa_signal_t handle, hsa_signal_condition_t condition, hsa_signal_value_t operand,
                              hsa_amd_signal_handler on_signal, void *data)
{
  REQUIRE (on_signal);
  struct signal *signal = signal_lookup (handle);
  if (!signal || signal->gpu_only)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  return add_handler ((struct handler){
      .signal = signal, .condition = condition, .operand = operand, .on_signal = on_signal, .data = data });
}

hsa_status_t
hsa_amd_async_function (void (*function) (void *), void *data)
{
  REQUIRE (function);
  return add_handler ((struct handler){ .function = function, .data = data });
}

hsa_status_t
hsa_amd_register_system_event_handler (hsa_amd_system_event_callback_t callback, void *data)
{
  REQUIRE (callback);
  pthread_mutex_lock (&lock);
  const bool fits = system_handler_count < MAX_SYSTEM_HANDLERS;
  if (fits)
    {
      system_handlers[system_handler_count].callback = callback;
      system_handlers[system_handler_count].data = data;
      system_handler_count++;
    }
  pthread_mutex_unlock (&lock);
  return fits ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

struct delivery
{
  struct gpu *gpu;
  const struct fault *fault;
  struct error_handler handler;
  atomic_bool done;
};

static bool
offer_to_system_handlers (const struct delivery *delivery)
{
  const hsa_amd_event_t event = { .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
                                  .memory_fault = { agent_of (delivery->gpu), delivery->fault->address,
                                                    HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT } };
  bool taken = false;
  for (unsigned i = 0; i < system_handler_count; i++)
    taken |= system_handlers[i].callback (&event, system_handlers[i].data) == HSA_STATUS_SUCCESS;
  return taken;
}

static void
deliver (void *data)
{
  static const int statuses[] = {
    [FAULT_MEMORY] = HSA_STATUS_ERROR_MEMORY_FAULT,
    [FAULT_LDS] = HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
    [FAULT_STACK] = HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
    [FAULT_INSTRUCTION] = HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
    [FAULT_TRAP] = HSA_STATUS_ERROR_EXCEPTION,
    [FAULT_DISPATCH] = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
    [FAULT_HOST] = HSA_STATUS_ERROR_OUT_OF_RESOURCES,
    [FAULT_CANCELLED] = HSA_STATUS_ERROR,
  };
  struct delivery *delivery = data;
  const struct error_handler *handler = &delivery->handler;
  is_handling_fault = true;
  if (delivery->fault->kind != FAULT_MEMORY || !offer_to_system_handlers (delivery))
    {
      if (!handler->callback)
        abort ();
      handler->callback ((hsa_status_t)statuses[delivery->fault->kind], handler->queue, handler->data);
    }
  is_handling_fault = false;
  delivery->done = true;
}

static bool
is_delivered (void *data)
{
  return ((struct delivery *)data)->done;
}

void
event_deliver_fault (struct gpu *gpu, const struct fault *fault, struct error_handler handler)
{
  struct delivery delivery = { .gpu = gpu, .fault = fault, .handler = handler };
  if (add_handler ((struct handler){ .function = deliver, .data = &delivery }) != HSA_STATUS_SUCCESS)
    give_up ();
  await_handler (is_delivered, &delivery);
}

bool
on_event_thread (void)
{
  return is_event_thread;
}

void
event_forbid_wait_in_fault (void)
{
  if (is_handling_fault)
    give_up ();
}

void
events_stop (void)
{
  pthread_mutex_lock (&lock);
  stopping = true;
  const bool running = started;
  pthread_mutex_unlock (&lock);
  bell_ring (&held_signal_bell);
  if (running)
    pthread_join (thread, NULL);
  for (struct handler *handler = TAILQ_FIRST (&handlers), *next; handler; handler = next)
    {
      next = TAILQ_NEXT (handler, link);
      drop (handler);
    }
  TAILQ_INIT (&handlers);
  started = stopping = false;
  system_handler_count = 0;
}
