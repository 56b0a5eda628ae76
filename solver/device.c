#include "solver/device.h"

#include "common/arch.h"
#include "common/paths.h"
#include "common/settings.h"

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
    set_status (context, GCNSOLVE_NO_DEVICE,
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
  snprintf (context->result.device, sizeof context->result.device, "host, %d thread%s", threads,
            threads > 1 ? "s" : "");
  return (context->module = load_module (context, "host", host_processor ()));
}

/* The kind of GPU to use, or acc_device_none.  */
static acc_device_t
gpu_type (void)
{
  if (gcn_setting_is ("ACC_DEVICE_TYPE", "host"))
    return acc_device_none;
  /* GCC's plugin complains aloud, or exits, when asked on a machine with no driver.  */
  const bool may_have_amd = access ("/dev/kfd", F_OK) == 0 || getenv ("GCN_DEVICE") || getenv ("HSA_RUNTIME_LIB");
  const bool prefers_nvidia = SOLVER_HAS_NVPTX && gcn_setting_is ("ACC_DEVICE_TYPE", "nvidia");
  if (may_have_amd && !prefers_nvidia && acc_get_num_devices (acc_device_radeon) > 0)
    return acc_device_radeon;
  const bool may_use_nvidia = SOLVER_HAS_NVPTX && !gcn_setting_is ("ACC_DEVICE_TYPE", "radeon");
  return may_use_nvidia && acc_get_num_devices (acc_device_nvidia) > 0 ? acc_device_nvidia : acc_device_none;
}

int32_t
gcnsolve_device_count (enum gcnsolve_api api)
{
  const acc_device_t type = api == GCNSOLVE_API_HOST ? acc_device_none : gpu_type ();
  const bool has_kernels = type == acc_device_radeon || (type == acc_device_nvidia && api != GCNSOLVE_API_OMP);
  return has_kernels ? acc_get_num_devices (type) : 0;
}

static void
switch_device (struct device_id from, struct device_id to)
{
  if (from.type != to.type || from.number != to.number)
    acc_set_device_num (to.number, (acc_device_t)to.type);
}

bool
enter_device (struct context *context)
{
  context->callers_device = context->device;
  if (context->result.api == GCNSOLVE_API_ACC)
    {
      const acc_device_t type = acc_get_device_type ();
      context->callers_device = (struct device_id){ type, acc_get_device_num (type) };
    }
  switch_device (context->callers_device, context->device);
  return context->module->device->select (context->device.number);
}

void
leave_device (struct context *context)
{
  context->module->device->finish (); /* A call that failed may have left tasks.  */
  switch_device (context->device, context->callers_device);
}

/* The kernels for the processor in a device's NAME, or for one whose code it runs too.  */
static const struct module *
load_amd_module (struct context *context, enum gcnsolve_api api, const char *name)
{
  const char *in_name = strstr (name, "gfx");
  char processor[16] = "unknown";
  if (in_name)
    sscanf (in_name, "%15[a-z0-9]", processor);
  const struct gcn_arch *arch = gcn_arch_by_name (processor);
  const char *const candidates[] = { processor, arch ? arch->base : NULL, arch ? arch->family : NULL };
  const struct module *module = NULL;
  for (size_t i = 0; i < sizeof candidates / sizeof *candidates && !module; i++)
    if (candidates[i])
      module = load_module (context, gcnsolve_api_names[api], candidates[i]);
  return module ? module : load_module (context, gcnsolve_api_names[api], processor); /* For its message.  */
}

/* Take the WANTED device, or else the one that API would use for the caller's own regions.  */
static bool
open_gpu (struct context *context, enum gcnsolve_api api, int wanted)
{
  const acc_device_t type = gpu_type ();
  const int count = gcnsolve_device_count (api);
  /* OpenMP numbers all devices together, NVIDIA's first.  */
  const int first = count && api == GCNSOLVE_API_OMP ? acc_get_num_devices (acc_device_nvidia) : 0;
  const int number = count == 0                ? 0
                     : wanted >= 0             ? wanted
                     : api == GCNSOLVE_API_OMP ? omp_get_default_device () - first
                                               : acc_get_device_num (type);
  if (number < 0 || number >= count)
    {
      set_status (context, GCNSOLVE_NO_DEVICE, "%s",
                  count == 0 && type == acc_device_nvidia ? "on an NVIDIA GPU the solver needs OpenACC, not OpenMP"
                  : count == 0
                      ? "there is no AMD device to offload to; run the program through gcn-run, or ask gcn-info why"
                  : wanted >= 0 ? "there is no device with the number asked for; gcn-info lists them"
                                : "the default device is not an AMD one; gcn-info lists them");
      return false;
    }
  const char *name = acc_get_property_string (number, type, acc_property_name) ?: "unknown";
  context->module = type == acc_device_nvidia ? load_module (context, gcnsolve_api_names[api], "nvptx")
                                              : load_amd_module (context, api, name);
  if (!context->module)
    return false;
  context->device = (struct device_id){ type, first + number };
  context->result.api = api;
  if (!enter_device (context))
    {
      leave_device (context);
      context->module = NULL;
      set_status (context, GCNSOLVE_NO_DEVICE, "libgomp runs %s regions on the host, not on %s",
                  gcnsolve_api_names[api], name);
      return false;
    }
  snprintf (context->result.device, sizeof context->result.device, "%s", name);
  return true;
}

void
open_device (struct context *context, enum gcnsolve_api api, int number)
{
  const bool is_demanded = gcn_setting_is ("ACC_DEVICE_TYPE", "radeon")
                           || (SOLVER_HAS_NVPTX && gcn_setting_is ("ACC_DEVICE_TYPE", "nvidia"))
                           || gcn_setting_is ("OMP_TARGET_OFFLOAD", "mandatory");
  bool is_open;
  if (api == GCNSOLVE_API_HOST)
    is_open = open_host (context);
  else if (api != GCNSOLVE_API_AUTO || is_demanded)
    is_open = open_gpu (context, api == GCNSOLVE_API_AUTO ? GCNSOLVE_API_ACC : api, number);
  else
    is_open = open_gpu (context, GCNSOLVE_API_ACC, number) || open_host (context);
  if (!is_open)
    longjmp (*context->on_failure, 1);
  clear_status (context);
}
