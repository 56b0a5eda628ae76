/* device.c - Choose a device and load the one kernel module that fits it: libgomp dies on an image that does not.  */
#include "common/paths.h"
#include "common/settings.h"
#include "solver/context.h"

#include <dlfcn.h>
#include <omp.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Modules lie in a directory beside the library, and stay loaded.  */
static const struct module *
load_module (struct context *context, const char *api, const char *processor)
{
  char directory[PATH_MAX], path[PATH_MAX + 128];
  if (!gcn_own_directory (directory))
    FAIL (context, GCNSOLVE_NO_DEVICE, "cannot find libgcnsolve's own directory, where its kernel modules are");
  snprintf (path, sizeof path, "%s/" PACKAGE "/gcnsolve-%s-%s.so", directory, api, processor);
  void *handle = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  const struct module *module = handle ? dlsym (handle, MODULE_SYMBOL) : NULL;
  if (!module)
    explain (context, GCNSOLVE_NO_DEVICE,
             "there are no %s kernels for %s (%s); build " PACKAGE " with a GCC that supports it", api, processor,
             dlerror ());
  return module;
}

static const char *
host_processor (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx512vl") && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512dq"))
    return "avx512";
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return "avx2";
#endif
  return "generic";
}

static bool
open_host (struct context *context)
{
  const int threads = omp_get_max_threads ();
  context->result.api = GCNSOLVE_API_HOST;
  context->device = context->callers_device = 0;
  snprintf (context->result.device, sizeof context->result.device, "host, %d thread%s", threads,
            threads > 1 ? "s" : "");
  return (context->module = load_module (context, "host", host_processor ()));
}

bool
enter_device (struct context *context)
{
  const bool has_current = context->result.api == GCNSOLVE_API_ACC;
  context->callers_device = has_current ? acc_get_device_num (acc_device_radeon) : context->device;
  return is_offloading (context) && context->module->select (context->device);
}

void
leave_device (const struct context *context)
{
  if (context->callers_device != context->device)
    context->module->select (context->callers_device);
}

int32_t
gcnsolve_device_count (enum gcnsolve_api api)
{
  return api != GCNSOLVE_API_HOST && has_gpu () ? acc_get_num_devices (acc_device_radeon) : 0;
}

/* Take the WANTED device, or else the one that API would use for the caller's own regions.  */
static bool
open_gpu (struct context *context, enum gcnsolve_api api, int wanted)
{
  const int count = gcnsolve_device_count (api);
  /* OpenMP numbers all devices together, NVIDIA's first.  */
  const int first = count && api == GCNSOLVE_API_OMP ? acc_get_num_devices (acc_device_nvidia) : 0;
  const int number = count == 0                ? 0
                     : wanted >= 0             ? wanted
                     : api == GCNSOLVE_API_OMP ? omp_get_default_device () - first
                                               : acc_get_device_num (acc_device_radeon);
  if (number < 0 || number >= count)
    {
      explain (context, GCNSOLVE_NO_DEVICE, "%s; run the program through gcn-run, or ask gcn-info why",
               count == 0    ? "there is no AMD device to offload to"
               : wanted >= 0 ? "there is no AMD device with the number asked for"
                             : "the default device is not an AMD one");
      return false;
    }
  const char *name = acc_get_property_string (number, acc_device_radeon, acc_property_name);
  const char *in_name = name ? strstr (name, "gfx") : NULL;
  char processor[16] = "unknown";
  if (in_name)
    sscanf (in_name, "%15[a-z0-9]", processor);
  const struct module *module = load_module (context, gcnsolve_api_names[api], processor);
  if (!module)
    return false;
  context->module = module;
  context->device = first + number;
  context->result.api = api;
  if (!enter_device (context))
    {
      context->module = NULL;
      explain (context, GCNSOLVE_NO_DEVICE, "libgomp runs %s regions on the host, not on %s", gcnsolve_api_names[api],
               name);
      return false;
    }
  snprintf (context->result.device, sizeof context->result.device, "%s", name);
  return true;
}

bool
has_gpu (void)
{
  /* GCC's plugin complains aloud, or exits, when asked on a machine with no driver.  */
  const bool may_have_one = access ("/dev/kfd", F_OK) == 0 || getenv ("GCN_DEVICE") || getenv ("HSA_RUNTIME_LIB");
  return may_have_one && !gcn_setting_is ("ACC_DEVICE_TYPE", "host") && acc_get_num_devices (acc_device_radeon) > 0;
}

void
open_device (struct context *context, enum gcnsolve_api api, int number)
{
  const bool is_demanded
      = gcn_setting_is ("ACC_DEVICE_TYPE", "radeon") || gcn_setting_is ("OMP_TARGET_OFFLOAD", "mandatory");
  bool is_open;
  if (api == GCNSOLVE_API_HOST)
    is_open = open_host (context);
  else if (api != GCNSOLVE_API_AUTO || is_demanded)
    is_open = open_gpu (context, api == GCNSOLVE_API_AUTO ? GCNSOLVE_API_ACC : api, number);
  else
    is_open = (has_gpu () && open_gpu (context, GCNSOLVE_API_ACC, number)) || open_host (context);
  if (!is_open)
    longjmp (*context->on_failure, 1);
  explain (context, GCNSOLVE_OK, "%s", "");
}
