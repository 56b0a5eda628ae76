/* signal.c - Signals.  Their memory is reused but never given back, so the device may still ring the bell of one that
   the program, seeing its new value, has destroyed.  */
#include "device/hsa/door.h"

#include <stdio.h>

/* Past this, a kernel is better served by the waiter's core.  */
#define SPIN_TIME (30 * GCN_MICROSECOND)

/* Waits may return early.  Ours do, which shows up callers that do not loop.  */
#define LONGEST_WAIT (250 * GCN_MILLISECOND)

enum
{
  SLAB_SIGNALS = 512
};

_Static_assert (BLOCK_PAGE % sizeof (struct signal) == 0, "a handle is checked by its alignment");

struct bell held_signal_bell;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct signal *free_signals;

struct signal *
signal_create (hsa_signal_value_t value)
{
  pthread_mutex_lock (&lock);
  if (!free_signals)
    {
      free_signals = as_pointer (block_allocate_mapped (NULL, SLAB_SIGNALS * sizeof *free_signals, 0, all_gpus ()));
      for (size_t i = 0; free_signals && i + 1 < SLAB_SIGNALS; i++)
        free_signals[i].next_free = &free_signals[i + 1];
    }
  struct signal *signal = free_signals;
  if (signal)
    {
      free_signals = signal->next_free;
      signal->shared = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = value };
      signal->holders = 1;
      signal->spun_in_vain = bell_peek (&signal->bell) - 1;
      signal->gpu_only = false;
      signal->queue = NULL;
    }
  pthread_mutex_unlock (&lock);
  return signal;
}

struct signal *
signal_lookup (hsa_signal_t handle)
{
  struct signal *signal = as_pointer (handle.handle);
  return signal && handle.handle % sizeof *signal == 0 && signal->shared.kind == AMD_SIGNAL_KIND_USER ? signal : NULL;
}

void
signal_release (struct signal *signal)
{
  if (--signal->holders)
    return;
  pthread_mutex_lock (&lock);
  signal->shared.kind = AMD_SIGNAL_KIND_INVALID;
  signal->next_free = free_signals;
  free_signals = signal;
  pthread_mutex_unlock (&lock);
}

void
signals_stop (void)
{
  free_signals = NULL;
}

hsa_status_t
hsa_amd_signal_create (hsa_signal_value_t value, uint32_t consumer_count, const hsa_agent_t *consumers,
                       uint64_t attributes, hsa_signal_t *handle)
{
  REQUIRE (handle && (consumers || !consumer_count) && !(attributes & HSA_AMD_SIGNAL_IPC));
  struct signal *signal = signal_create (value);
  if (!signal)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  signal->gpu_only = attributes & HSA_AMD_SIGNAL_AMD_GPU_ONLY;
  handle->handle = (uintptr_t)signal;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_signal_create (hsa_signal_value_t value, uint32_t consumer_count, const hsa_agent_t *consumers,
                   hsa_signal_t *handle)
{
  return hsa_amd_signal_create (value, consumer_count, consumers, 0, handle);
}

hsa_status_t
hsa_signal_destroy (hsa_signal_t handle)
{
  REQUIRE (handle.handle);
  struct signal *signal = signal_lookup (handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  signal_release (signal);
  return HSA_STATUS_SUCCESS;
}

static void
wake_waiters (struct signal *signal)
{
  bell_ring (&signal->bell);
  if (signal->holders > 1)
    bell_ring (&held_signal_bell);
}

void
signal_complete (amd_signal_t *shared)
{
  __atomic_fetch_sub (&shared->value, 1, __ATOMIC_SEQ_CST);
  wake_waiters ((struct signal *)shared);
}

static volatile int64_t *
value_of (hsa_signal_t handle)
{
  return &((amd_signal_t *)as_pointer (handle.handle))->value;
}

/* The host has changed the signal from EARLIER, which is returned.  */
static hsa_signal_value_t
changed (hsa_signal_t handle, hsa_signal_value_t earlier)
{
  struct signal *signal = as_pointer (handle.handle);
  /* Keep the bell's idea of the CPU that a waiter waits for: that is the device's.  */
  const int ringer = signal->bell.ringer;
  wake_waiters (signal);
  atomic_store_explicit (&signal->bell.ringer, ringer, memory_order_relaxed);
  /* Barrier packets and copies wait for zero.  */
  if (__atomic_load_n (value_of (handle), __ATOMIC_SEQ_CST) == 0)
    scheduler_poke ();
  return earlier;
}

static void
store (hsa_signal_t handle, hsa_signal_value_t value)
{
  const struct signal *signal = as_pointer (handle.handle);
  if (signal->queue)
    {
      signal->queue->doorbell = (uint64_t)value;
      scheduler_poke ();
    }
  else
    changed (handle, __atomic_exchange_n (value_of (handle), value, __ATOMIC_SEQ_CST));
}

bool
signal_satisfies (struct signal *signal, hsa_signal_condition_t condition, hsa_signal_value_t operand,
                  hsa_signal_value_t *value)
{
  *value = __atomic_load_n (&signal->shared.value, __ATOMIC_SEQ_CST);
  switch (condition)
    {
    case HSA_SIGNAL_CONDITION_EQ:
      return *value == operand;
    case HSA_SIGNAL_CONDITION_NE:
      return *value != operand;
    case HSA_SIGNAL_CONDITION_LT:
      return *value < operand;
    default:
      return *value >= operand;
    }
}

/* Wait for a ring after SEEN, or until DEADLINE.  Spin only once for each ring: callers come back every millisecond
   during a long kernel, to look at its console.  */
static void
await_ring (struct bell *bell, unsigned seen, atomic_uint *spun_in_vain, uint64_t now, uint64_t deadline)
{
  if (*spun_in_vain != seen)
    {
      const bool whole = now + SPIN_TIME < deadline;
      if (bell_spin (bell, seen, whole ? now + SPIN_TIME : deadline) || (!whole && gcn_now () >= deadline))
        return;
      *spun_in_vain = seen;
    }
  event_forbid_wait_in_fault ();
  bell_sleep (bell, seen, deadline);
}

static hsa_signal_value_t
wait_for (hsa_signal_t handle, hsa_signal_condition_t condition, hsa_signal_value_t operand, uint64_t timeout)
{
  struct signal *signal = as_pointer (handle.handle);
  if (signal->gpu_only && atomic_exchange (&signal->gpu_only, false))
    fputs ("softgcn: the host waits for a GPU-only signal, for which ROCr can only spin\n", stderr);
  for (uint64_t deadline = 0;;)
    {
      const unsigned seen = bell_peek (&signal->bell);
      hsa_signal_value_t value;
      if (signal_satisfies (signal, condition, operand, &value))
        return value;
      const uint64_t now = gcn_now ();
      if (!deadline)
        deadline = now + (timeout < LONGEST_WAIT ? timeout : LONGEST_WAIT);
      if (now >= deadline)
        return value;
      await_ring (&signal->bell, seen, &signal->spun_in_vain, now, deadline);
    }
}

uint32_t
hsa_amd_signal_wait_any (uint32_t count, hsa_signal_t *handles, hsa_signal_condition_t *conditions,
                         hsa_signal_value_t *operands, uint64_t timeout, hsa_wait_state_t hint,
                         hsa_signal_value_t *satisfying_value)
{
  static atomic_uint spun_in_vain = UINT32_MAX;
  (void)hint;
  uint32_t found = UINT32_MAX;
  for (uint32_t i = 0; i < count; i++)
    if (!runtime_is_up () || !signal_lookup (handles[i]))
      return found;
  for (uint32_t i = 0; i < count; i++)
    ((struct signal *)as_pointer (handles[i].handle))->holders++;

  hsa_signal_value_t value = 0;
  uint64_t now = gcn_now ();
  for (const uint64_t deadline = timeout < NO_DEADLINE - now ? now + timeout : NO_DEADLINE;; now = gcn_now ())
    {
      const unsigned seen = bell_peek (&held_signal_bell);
      for (uint32_t i = 0; i < count && found == UINT32_MAX; i++)
        if (signal_satisfies (as_pointer (handles[i].handle), conditions[i], operands[i], &value))
          found = i;
      if (found != UINT32_MAX || now >= deadline)
        break;
      await_ring (&held_signal_bell, seen, &spun_in_vain, now, deadline);
    }
  for (uint32_t i = 0; i < count; i++)
    signal_release (as_pointer (handles[i].handle));
  if (satisfying_value && found != UINT32_MAX)
    *satisfying_value = value;
  return found;
}

/* Each operation has a name for each memory order, old and new.  All get the strongest.  */

#define DEFINE_READS(order)                                                                                            \
  hsa_signal_value_t hsa_signal_load_##order (hsa_signal_t signal)                                                     \
  {                                                                                                                    \
    return __atomic_load_n (value_of (signal), __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                                    \
  hsa_signal_value_t hsa_signal_wait_##order (hsa_signal_t signal, hsa_signal_condition_t condition,                   \
                                              hsa_signal_value_t operand, uint64_t timeout, hsa_wait_state_t hint)     \
  {                                                                                                                    \
    (void)hint;                                                                                                        \
    return wait_for (signal, condition, operand, timeout);                                                             \
  }

#define DEFINE_STORE(name)                                                                                             \
  void hsa_signal_##name (hsa_signal_t signal, hsa_signal_value_t value) { store (signal, value); }

#define DEFINE_UPDATE(name, builtin)                                                                                   \
  void hsa_signal_##name (hsa_signal_t signal, hsa_signal_value_t value)                                               \
  {                                                                                                                    \
    changed (signal, __atomic_fetch_##builtin (value_of (signal), value, __ATOMIC_SEQ_CST));                           \
  }

#define DEFINE_UPDATES(order)                                                                                          \
  DEFINE_UPDATE (add_##order, add)                                                                                     \
  DEFINE_UPDATE (subtract_##order, sub)                                                                                \
  DEFINE_UPDATE (and_##order, and)                                                                                     \
  DEFINE_UPDATE (or_##order, or)                                                                                       \
  DEFINE_UPDATE (xor_##order, xor)                                                                                     \
  hsa_signal_value_t hsa_signal_exchange_##order (hsa_signal_t signal, hsa_signal_value_t value)                       \
  {                                                                                                                    \
    return changed (signal, __atomic_exchange_n (value_of (signal), value, __ATOMIC_SEQ_CST));                         \
  }                                                                                                                    \
  hsa_signal_value_t hsa_signal_cas_##order (hsa_signal_t signal, hsa_signal_value_t expected,                         \
                                             hsa_signal_value_t value)                                                 \
  {                                                                                                                    \
    return changed (signal, __sync_val_compare_and_swap (value_of (signal), expected, value));                         \
  }

FOR_LOAD_ORDERS (DEFINE_READS)
FOR_UPDATE_ORDERS (DEFINE_UPDATES)
DEFINE_STORE (store_relaxed)
DEFINE_STORE (store_release)
DEFINE_STORE (store_screlease)
DEFINE_STORE (silent_store_relaxed)
DEFINE_STORE (silent_store_screlease)
