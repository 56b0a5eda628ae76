#include "libgomp-shim/fallback.h"

#include "common/hsa-library.h"
#include "common/libgomp-file.h"
#include "common/settings.h"
#include "libgomp-shim/site.h"

#include <dlfcn.h>
#include <pthread.h>

static struct gcn_error no_device;

void
fallback_note_cause (const char *cause)
{
  gcn_fail (&no_device, "%s", cause);
}

/* For when our plugin was not asked.  */
static void
find_cause (void)
{
  Dl_info library;
  if (gcn_setting_is ("OMP_TARGET_OFFLOAD", "disabled"))
    gcn_fail (&no_device, "OMP_TARGET_OFFLOAD is disabled");
  else if (!no_device.message[0]
           && (!dladdr ((void *)libgomp ()->GOMP_task, &library) || gcn_libgomp_check (library.dli_fname, &no_device)))
    gcn_fail (&no_device, "libgomp has no device, and did not load this package's " GCN_PLUGIN_LIBRARY
                          "; run the program through gcn-run");
}

/* Asking for the type takes libgomp's locks, so a thread asks only when it has changed its device.  */
static bool
on_acc_gpu (void)
{
  static THREAD_LOCAL const void *known_gpu;
  const struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (thread && thread->device && thread->device == known_gpu)
    return true;
  if (libgomp ()->acc_get_device_type () == acc_device_host)
    return false;
  known_gpu = thread ? thread->device : NULL;
  return true;
}

const char *
fallback_reason (const struct directive *directive)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (directive->device == GOMP_DEVICE_HOST_FALLBACK)
    return "its if clause is false, or it asks for the host";
  if (directive->device == DEVICE_ACC_CURRENT && on_acc_gpu ())
    return NULL;
  if (libgomp ()->omp_get_num_devices () == 0)
    {
      pthread_once (&once, find_cause);
      return no_device.message;
    }
  if (directive->device == DEVICE_ACC_CURRENT)
    return "the device type is host, by ACC_DEVICE_TYPE or acc_set_device_type";
  const int device = directive_device (directive);
  if (device < 0)
    return "its device number, from a device clause or OMP_DEFAULT_DEVICE, is not that of a GPU";
  if (device < libgomp_first_gcn_device () ? directive->site->has_nvidia_code : directive->site->has_gcn_code)
    return NULL;
  return "it was not compiled for the device; build with the flags from gcn-info --cflags";
}
