#include "common/hsa-library.h"
#include "common/paths.h"

#include "common/hsa-api.h"
#include "common/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME "libhsa-runtime64.so.1"
#define DRIVER "/dev/kfd"

/* The few calls that tell whether a runtime has a GPU for us.  */
struct probe
{
  __typeof__ (hsa_init) *init;
  __typeof__ (hsa_shut_down) *shut_down;
  __typeof__ (hsa_status_string) *status_string;
  __typeof__ (hsa_iterate_agents) *iterate_agents;
  __typeof__ (hsa_agent_get_info) *agent_get_info;
  const struct gcn_arch *wanted;
  char last_gpu[64];
  bool supported, fits;
};

bool
gcn_device_kind_setting (enum gcn_device_kind *kind, struct gcn_error *err)
{
  static const char *const names[] = { "gpu", "soft", "auto", NULL };
  unsigned choice = GCN_DEVICE_GPU;
  const bool valid = gcn_setting_choice ("GCN_DEVICE", names, &choice, err);
  *kind = (enum gcn_device_kind)choice;
  return valid;
}

static bool
load (const char *name, struct gcn_hsa_library *library)
{
  library->handle = dlopen (name, RTLD_NOW | RTLD_LOCAL);
  const struct link_map *map;
  if (!library->handle || dlinfo (library->handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
    return false;
  snprintf (library->path, sizeof library->path, "%s", map->l_name);
  return true;
}

/* Try an installation.  One that is there but will not load explains a failure best, so it leaves that in ERR.  */
static bool
load_under (const char *prefix, struct gcn_hsa_library *library, struct gcn_error *err)
{
  static const char *const directories[] = { "lib", "lib64", "lib/x86_64-linux-gnu", "hsa/lib" };
  for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
    {
      char path[PATH_MAX];
      if (snprintf (path, sizeof path, "%s/%s/" RUNTIME, prefix, directories[i]) >= (int)sizeof path
          || access (path, F_OK) != 0)
        continue;
      if (load (path, library))
        return true;
      gcn_fail (err, "the HSA library does not load: %s; repair that installation, or set HSA_RUNTIME_LIB", dlerror ());
    }
  return false;
}

static int
newest_first (const void *a, const void *b)
{
  return strverscmp (*(char *const *)b, *(char *const *)a);
}

static bool
load_versioned_rocm (struct gcn_hsa_library *library, struct gcn_error *err)
{
  glob_t found;
  if (glob ("/opt/rocm?*", GLOB_NOSORT, NULL, &found) != 0)
    return false;
  qsort ((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, newest_first);
  bool loaded = false;
  for (size_t i = 0; i < found.gl_pathc && !loaded; i++)
    loaded = load_under (found.gl_pathv[i], library, err);
  globfree (&found);
  return loaded;
}

static bool
load_named (const char *name, struct gcn_hsa_library *library, struct gcn_error *err)
{
  if (name[0] != '/' && strchr (name, '/'))
    return gcn_fail (err, "HSA_RUNTIME_LIB is \"%s\", which depends on the working directory; give an absolute path",
                     name);
  return load (name, library)
         || gcn_fail (err, "HSA_RUNTIME_LIB names a library that does not load: %s; correct or unset it", dlerror ());
}

static bool
search_runtime (struct gcn_hsa_library *library, struct gcn_error *err)
{
  if (load (RUNTIME, library))
    return true;
  gcn_fail (err,
            "no HSA library (%s), and none under ROCM_PATH, /opt/rocm* or /opt/amdgpu-pro; install it (Debian and "
            "Ubuntu: libhsa-runtime64-1), or set ROCM_PATH or HSA_RUNTIME_LIB",
            dlerror ());
  const char *rocm = gcn_setting ("ROCM_PATH");
  return (rocm && rocm[0] == '/' && load_under (rocm, library, err)) || load_under ("/opt/rocm", library, err)
         || load_versioned_rocm (library, err) || load_under ("/opt/amdgpu-pro", library, err);
}

/* Replace ERR if the kernel driver is the deeper cause.  Asked only after a failure, as some runtimes need no driver.
   Always returns false.  */
static bool
blame_driver (struct gcn_error *err)
{
  if (access (DRIVER, R_OK | W_OK) == 0)
    return false;
  if (errno == ENOENT)
    return gcn_fail (err, "no AMD GPU driver (" DRIVER " does not exist); load the amdgpu kernel module, or in a "
                          "container pass in " DRIVER
                          " and /dev/dri; without a GPU, use the software device: gcn-run PROGRAM");
  return gcn_fail (err,
                   "no permission to use " DRIVER " (%s); join the group that owns it, usually with "
                   "\"sudo usermod -aG render,video $USER\", and log in again",
                   strerror (errno));
}

static hsa_status_t
note_agent (hsa_agent_t agent, void *data)
{
  struct probe *probe = data;
  hsa_device_type_t type;
  char name[sizeof probe->last_gpu + 1] = "";
  if (probe->agent_get_info (agent, HSA_AGENT_INFO_DEVICE, &type) != HSA_STATUS_SUCCESS || type != HSA_DEVICE_TYPE_GPU
      || probe->agent_get_info (agent, HSA_AGENT_INFO_NAME, name) != HSA_STATUS_SUCCESS)
    return HSA_STATUS_SUCCESS;
  const struct gcn_arch *arch = gcn_arch_by_name (name);
  if (arch || !probe->supported)
    memcpy (probe->last_gpu, name, sizeof probe->last_gpu - 1);
  probe->supported |= arch != NULL;
  probe->fits |= arch && (!probe->wanted || gcn_arch_runs (arch, probe->wanted));
  return HSA_STATUS_SUCCESS;
}

static bool
explain_agents (const struct probe *probe, const char *path, struct gcn_error *err)
{
  if (probe->supported)
    return gcn_arch_check (gcn_arch_by_name (probe->last_gpu), probe->wanted, err);
  if (probe->last_gpu[0])
    return gcn_fail (err,
                     "unsupported card: GCC cannot generate code for its processor, %s; if it is a close relative of "
                     "a supported one, set HSA_OVERRIDE_GFX_VERSION, else use the software device: gcn-run PROGRAM",
                     probe->last_gpu);
  return gcn_fail (err,
                   "%s lists no GPU; check ROCR_VISIBLE_DEVICES, your access to /dev/dri/renderD*, and that this ROCm "
                   "release supports the card",
                   path);
}

#define BIND(probe, handle, name) ((probe).name = (__typeof__ ((probe).name))dlsym (handle, "hsa_" #name))

/* A runtime is never closed, even when it is of no use: ROCr leaves exit handlers behind.  */
static bool
start (const struct gcn_hsa_library *library, const struct gcn_arch *wanted, bool blame, struct gcn_error *err)
{
  struct probe probe = { .wanted = wanted };
  void *handle = library->handle;
  if (!BIND (probe, handle, init) || !BIND (probe, handle, shut_down) || !BIND (probe, handle, status_string)
      || !BIND (probe, handle, iterate_agents) || !BIND (probe, handle, agent_get_info))
    return gcn_fail (err, "%s is not an HSA runtime; set HSA_RUNTIME_LIB to ROCm's " RUNTIME, library->path);
  const hsa_status_t status = probe.init ();
  if (status != HSA_STATUS_SUCCESS)
    {
      const char *text = "no reason given";
      probe.status_string (status, &text);
      gcn_fail (err, "%s did not start: %s", library->path, text);
      return blame && blame_driver (err);
    }
  probe.iterate_agents (note_agent, &probe);
  if (probe.fits)
    return true;
  probe.shut_down ();
  return explain_agents (&probe, library->path, err);
}

static bool
open_gpu (const struct gcn_arch *wanted, struct gcn_hsa_library *library, struct gcn_error *err)
{
  const char *name = gcn_setting ("HSA_RUNTIME_LIB");
  if (name && !load_named (name, library, err))
    return false;
  if (!name && !search_runtime (library, err))
    return blame_driver (err);
  library->software = strstr (library->path, "libhsa-softgcn") != NULL;
  return start (library, wanted, !library->software, err);
}

static bool
open_soft (const char *directory, struct gcn_hsa_library *library, struct gcn_error *err)
{
  char own[PATH_MAX], path[PATH_MAX + sizeof GCN_SOFT_LIBRARY];
  if (!directory && !gcn_own_directory (own))
    return gcn_fail (err, "cannot find the plugin's directory, where the software device should be");
  snprintf (path, sizeof path, "%s/" GCN_SOFT_LIBRARY, directory ? directory : own);
  if (!load (path, library))
    return gcn_fail (err, "the software device does not load: %s; it must be installed beside the plugin", dlerror ());
  library->software = true;
  return start (library, NULL, false, err);
}

bool
gcn_gpu_possible (struct gcn_error *err)
{
  return gcn_setting ("HSA_RUNTIME_LIB") || access (DRIVER, R_OK | W_OK) == 0 || blame_driver (err);
}

bool
gcn_hsa_open (const struct gcn_hsa_request *request, struct gcn_hsa_library *library, struct gcn_error *err)
{
  if (request->kind == GCN_DEVICE_GPU)
    return open_gpu (NULL, library, err);
  if (request->kind == GCN_DEVICE_AUTO && gcn_gpu_possible (err) && open_gpu (request->arch, library, err))
    return true;
  return open_soft (request->soft_directory, library, err);
}
