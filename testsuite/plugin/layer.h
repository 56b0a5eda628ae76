/* layer.h - An HSA library that stands between the plugin and the real runtime, to count calls and to make them fail
   or lag.  A test inserts it before its first use of a device.  */
#pragma once
#include "../lib/check.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LAYER_LIBRARY "libhsa-layer.so"
#define LAYER_OUT_OF_RESOURCES 0x1008

/* Sees a call before it is made.  If it returns true the call is not made, and the plugin gets *RESULT.  */
typedef bool layer_hook (const char *function, const uint64_t *arguments, uint64_t *result);

/* Functions are named as in the HSA API, without "hsa_".  */
struct layer
{
  void *runtime; /* The real one, for dlsym.  */

  /* How often the plugin has called FUNCTION.  */
  uint64_t (*calls) (const char *function);

  /* How often a host thread has waited for the device.  A wait that times out and is repeated counts once.  */
  uint64_t (*waits) (void);

  /* After SKIP more calls of FUNCTION, refuse the next COUNT as being out of resources.  */
  void (*refuse) (const char *function, unsigned skip, unsigned count);

  /* Accept this thread's next copy, but report through its signal that it failed.  */
  void (*spoil_copy) (void);

  /* From now on, hand each copy to the runtime only after this long.  */
  void (*delay_copies) (unsigned microseconds);

  /* From now on, show every call to HOOK.  */
  void (*set_hook) (layer_hook *hook);
};

static inline const struct layer *
layer_insert (void)
{
  void *library = dlopen (LAYER_LIBRARY, RTLD_NOW);
  CHECK (library);
  setenv ("HSA_RUNTIME_LIB", LAYER_LIBRARY, 1);
  setenv ("GCN_DEVICE", "gpu", 1);
  return dlsym (library, "hsa_layer");
}
