/* layer.c - See layer.h.  Every function that the plugin imports takes at most ten integers or pointers and returns
   one, so a single signature forwards them all.  */
#include "testsuite/plugin/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define EXPORT __attribute__ ((visibility ("default")))

typedef uint64_t word;
typedef word hsa_function (word, word, word, word, word, word, word, word, word, word);

enum function
{
#define GCN_IMPORT(name) HSA_##name,
#include "plugin/hsa-calls.def"
  GCN_IMPORT (init) GCN_IMPORT (shut_down)
#undef GCN_IMPORT
      FUNCTION_COUNT
};

static struct
{
  const char *name;
  hsa_function *real;
  _Atomic uint64_t calls, refuse_from, refuse_until;
} functions[] = {
#define GCN_IMPORT(function) { .name = "hsa_" #function },
#include "plugin/hsa-calls.def"
  GCN_IMPORT (init) GCN_IMPORT (shut_down)
#undef GCN_IMPORT
};

struct call
{
  enum function function;
  word arguments[10];
  word dependencies[8];
  bool spoiled;
};

static _Atomic uint64_t wait_count;
static __thread bool spoil_next_copy;
static atomic_uint copy_delay;
static layer_hook *_Atomic hook;

static word
forward (const struct call *call)
{
  const word *a = call->arguments;
  return functions[call->function].real (a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
}

/* Arguments of hsa_amd_memory_async_copy.  */
enum
{
  DEPENDENCY_COUNT = 5,
  DEPENDENCIES,
  COMPLETION
};

static word
start_copy (const struct call *call)
{
  if (!call->spoiled)
    return forward (call);
  forward (&(struct call){ HSA_signal_store_screlease, .arguments = { call->arguments[COMPLETION], (word)-1 } });
  return 0;
}

/* Delayed copies may overtake each other, and a copy engine works in order, so the dependencies are awaited here.  */
static void *
forward_later (void *data)
{
  struct call *call = data;
  for (uint32_t i = 0; i < (uint32_t)call->arguments[DEPENDENCY_COUNT]; i++)
    while (forward (&(struct call){ HSA_signal_load_scacquire, .arguments = { call->dependencies[i] } }) != 0)
      usleep (100);
  usleep (copy_delay);
  CHECK ((uint32_t)start_copy (call) == 0);
  free (call);
  return NULL;
}

static word
copy (struct call *call)
{
  call->spoiled = spoil_next_copy;
  spoil_next_copy = false;
  if (copy_delay == 0)
    return start_copy (call);

  struct call *later = malloc (sizeof *later);
  CHECK (later);
  *later = *call;
  const uint32_t count = (uint32_t)call->arguments[DEPENDENCY_COUNT];
  CHECK (count <= sizeof later->dependencies / sizeof (word));
  if (count > 0)
    later->arguments[DEPENDENCIES]
        = (word)memcpy (later->dependencies, (const void *)call->arguments[DEPENDENCIES], count * sizeof (word));
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, forward_later, later) == 0 && pthread_detach (thread) == 0);
  return 0;
}

static word
intercept (struct call *call)
{
  word result;
  if (hook && hook (functions[call->function].name + strlen ("hsa_"), call->arguments, &result))
    return result;
  const uint64_t index = functions[call->function].calls++;
  if (index >= functions[call->function].refuse_from && index < functions[call->function].refuse_until)
    return LAYER_OUT_OF_RESOURCES;
  if (call->function == HSA_amd_memory_async_copy)
    return copy (call);
  result = forward (call);
  if (call->function == HSA_signal_wait_scacquire)
    wait_count += (int64_t)result < 1;
  else if (call->function == HSA_amd_signal_wait_any)
    wait_count += (uint32_t)result < (uint32_t)call->arguments[0];
  return result;
}

#define GCN_IMPORT(name)                                                                                               \
  EXPORT hsa_function hsa_##name;                                                                                      \
  word hsa_##name (word a, word b, word c, word d, word e, word f, word g, word h, word i, word j)                     \
  {                                                                                                                    \
    return intercept (&(struct call){ HSA_##name, .arguments = { a, b, c, d, e, f, g, h, i, j } });                    \
  }
#include "plugin/hsa-calls.def"
GCN_IMPORT (init)
GCN_IMPORT (shut_down)

static size_t
find (const char *name)
{
  size_t i = 0;
  while (i < FUNCTION_COUNT && strcmp (functions[i].name + strlen ("hsa_"), name) != 0)
    i++;
  CHECK (i < FUNCTION_COUNT);
  return i;
}

static uint64_t
calls (const char *function)
{
  return functions[find (function)].calls;
}

static uint64_t
waits (void)
{
  return wait_count;
}

static void
refuse (const char *function, unsigned skip, unsigned count)
{
  const size_t i = find (function);
  functions[i].refuse_from = functions[i].calls + skip;
  functions[i].refuse_until = functions[i].refuse_from + count;
}

static void
spoil_copy (void)
{
  spoil_next_copy = true;
}

static void
delay_copies (unsigned microseconds)
{
  copy_delay = microseconds;
}

static void
set_hook (layer_hook *function)
{
  hook = function;
}

EXPORT struct layer hsa_layer = { NULL, calls, waits, refuse, spoil_copy, delay_copies, set_hook };

__attribute__ ((constructor)) static void
bind_runtime (void)
{
  const char *kind = getenv ("GCN_DEVICE"), *name = getenv ("HSA_RUNTIME_LIB");
  if (kind && strcmp (kind, "soft") == 0)
    name = "libhsa-softgcn.so.1";
  hsa_layer.runtime = dlopen (name ? name : "libhsa-runtime64.so.1", RTLD_NOW);
  CHECK (hsa_layer.runtime);
  for (size_t i = 0; i < FUNCTION_COUNT; i++)
    {
      functions[i].real = (hsa_function *)dlsym (hsa_layer.runtime, functions[i].name);
      CHECK (functions[i].real);
    }
}
