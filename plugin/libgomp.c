#include "plugin/libgomp.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

struct gcn_libgomp gcn_libgomp;
static uintptr_t target_start, target_size;

/* Newest first.  */
/* clang-format off */
static const struct gcn_libgomp_generation generations[] = {
  { 16, 3, "omp_target_memset",            "GOMP_6.0.1",      false },
  { 15, 3, "omp_get_uid_from_device",      "GOMP_6.0",        false },
  { 14, 3, "GOMP_target_map_indirect_ptr", "GOMP_5.1.2",      false },
  { 13, 2, "GOMP_PLUGIN_target_rev",       "GOMP_PLUGIN_1.4", false },
  { 12, 1, "GOMP_teams4",                  "GOMP_5.1",        true },
};
/* clang-format on */

static void
locate_target (void *library)
{
  const void *start = dlsym (library, "GOMP_target_ext");
  Dl_info info;
  const ElfW (Sym) *symbol = NULL;
  if (start && dladdr1 (start, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
    {
      target_start = (uintptr_t)start;
      target_size = symbol->st_size;
    }
}

#define BIND(library, name) (gcn_libgomp.name = (__typeof__ (gcn_libgomp.name))dlsym (library, "GOMP_PLUGIN_" #name))

/* The global scope will not do: it lacks a libgomp that came in with RTLD_LOCAL, and may hold another one.  */
bool
gcn_libgomp_bind (const void *caller, struct gcn_error *err)
{
  Dl_info info;
  void *library = dladdr (caller, &info) ? dlopen (info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library)
    return gcn_fail (err, "the plugin was not loaded by a shared libgomp; link the program with libgomp.so");

  const struct gcn_libgomp_generation *found = NULL;
  for (size_t i = 0; i < sizeof generations / sizeof *generations && !found; i++)
    if (dlvsym (library, generations[i].marker, generations[i].marker_node))
      found = &generations[i];
  if (!found)
    return gcn_fail (err, "%s is older than GCC 12's libgomp, which this plugin needs; use that GCC's own plugin",
                     info.dli_fname);
  if (!found->supported)
    return gcn_fail (err,
                     "%s is the libgomp of GCC %u%s, but this plugin works only with GCC 12's; take the plugin's "
                     "directory off LD_LIBRARY_PATH to use GCC's own",
                     info.dli_fname, found->gcc, found == generations ? " or later" : "");
  if (!BIND (library, target_task_completion) || !BIND (library, acc_default_dim) || !BIND (library, goacc_thread)
      || !BIND (library, goacc_profiling_dispatch))
    return gcn_fail (err, "%s lacks a function that plugins need: %s", info.dli_fname, dlerror ());
  gcn_libgomp.generation = found;
  locate_target (library);
  return true;
}

bool
gcn_libgomp_in_blocking_target (const void *caller)
{
  return (uintptr_t)caller - target_start < target_size;
}

/* The only other plugin for GPUs is loaded before this one.  */
bool
gcn_libgomp_has_other_devices (void)
{
  void *plugin = dlopen ("libgomp-plugin-nvptx.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!plugin)
    return false;
  int (*count) (unsigned) = (int (*) (unsigned))dlsym (plugin, "GOMP_OFFLOAD_get_num_devices");
  const bool found = count && count (0) > 0;
  dlclose (plugin);
  return found;
}
