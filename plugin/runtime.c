#include "plugin/runtime.h"

#include "common/hsa-library.h"
#include "plugin/fit.h"
#include "plugin/options.h"
#include "plugin/report.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

struct gcn_runtime gcn_hsa;
static double ticks_per_nanosecond, nanoseconds_per_tick;
static char version[32];

static bool
bind_calls (const struct gcn_hsa_library *library, struct gcn_error *err)
{
  static const struct
  {
    const char *name;
    void **slot;
  } calls[] = {
#define GCN_IMPORT(name) { "hsa_" #name, (void **)&gcn_hsa.name },
#include "plugin/hsa-calls.def"
#undef GCN_IMPORT
  };
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    {
      *calls[i].slot = dlsym (library->handle, calls[i].name);
      if (!*calls[i].slot)
        return gcn_fail (err, "%s lacks %s; install the HSA runtime of ROCm 5.2 or later", library->path,
                         calls[i].name);
    }
  return true;
}

/* The runtime reads HSA_XNACK when it starts.  Programs that this one runs should choose for themselves.  */
static bool
open_library (const struct gcn_demand *demand, struct gcn_hsa_library *library, struct gcn_error *err)
{
  const struct gcn_hsa_request request = { .kind = gcn_options.device_kind, .arch = demand->arch };
  const bool choose
      = (demand->xnack == GCN_FEATURE_ON || demand->xnack == GCN_FEATURE_OFF) && !secure_getenv ("HSA_XNACK");
  if (choose)
    setenv ("HSA_XNACK", demand->xnack == GCN_FEATURE_ON ? "1" : "0", 1);
  const bool opened = gcn_hsa_open (&request, library, err);
  if (choose)
    unsetenv ("HSA_XNACK");
  return opened;
}

bool
gcn_runtime_shares_memory (void)
{
  bool shares = false;
  gcn_hsa.system_get_info (HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &shares);
  return shares;
}

bool
gcn_runtime_start (const struct gcn_demand *demand, struct gcn_error *err)
{
  struct gcn_hsa_library library;
  if (!open_library (demand, &library, err) || !bind_calls (&library, err))
    return false;

  uint64_t frequency;
  if (!gcn_hsa_ok (gcn_hsa.system_get_info (HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency), "read HSA's clock", err))
    return false;
  ticks_per_nanosecond = (double)frequency / GCN_SECOND;
  nanoseconds_per_tick = 1 / ticks_per_nanosecond;

  uint16_t major = 0, minor = 0;
  gcn_hsa.system_get_info (HSA_SYSTEM_INFO_VERSION_MAJOR, &major);
  gcn_hsa.system_get_info (HSA_SYSTEM_INFO_VERSION_MINOR, &minor);
  snprintf (version, sizeof version, "HSA Runtime %u.%u", major, minor);
  GCN_DEBUG ("%s from %s", version, library.path);
  return true;
}

bool
gcn_hsa_ok (hsa_status_t status, const char *action, struct gcn_error *err)
{
  if (status == HSA_STATUS_SUCCESS)
    return true;
  const char *text = "unknown HSA status";
  gcn_hsa.status_string (status, &text);
  return gcn_fail (err, "cannot %s: %s", action, text);
}

const char *
gcn_runtime_version (void)
{
  return version;
}

uint64_t
gcn_ticks_in (uint64_t duration)
{
  return (uint64_t)((double)duration * ticks_per_nanosecond);
}

uint64_t
gcn_duration_of (uint64_t ticks)
{
  return (uint64_t)((double)ticks * nanoseconds_per_tick);
}

/* Reading HSA's clock is a driver call, so the two clocks are compared only often enough to follow their drift.  */
uint64_t
gcn_time_at_tick (uint64_t tick)
{
  static __thread uint64_t base_time, base_tick;
  if (tick > base_tick + gcn_ticks_in (100 * GCN_MILLISECOND) || base_time == 0)
    {
      gcn_hsa.system_get_info (HSA_SYSTEM_INFO_TIMESTAMP, &base_tick);
      base_time = gcn_now ();
    }
  return tick < base_tick ? base_time - gcn_duration_of (base_tick - tick)
                          : base_time + gcn_duration_of (tick - base_tick);
}
