#include "plugin/libgomp.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

struct gcn_libgomp gcn_libgomp;
static uintptr_t target_start, target_size;

#define SINCE_13 (GCN_PASSES_REQUIREMENTS | GCN_BUILDS_OPENACC_TABLE | GCN_HAS_REVERSE_OFFLOAD)
#define SINCE_14 (SINCE_13 | GCN_HAS_INDIRECT_CALLS)
#define SINCE_15 (SINCE_14 | GCN_CAN_SHARE_MEMORY)

/* Newest first.  A later libgomp that has none of the first markers still declines an interface that is not its own. */
/* clang-format off */
static const struct gcn_libgomp_generation generations[] = {
  { 17, "OMP_6.0",         0, 0,        0 },
  { 17, "GOMP_6.0.2",      0, 0,        0 },
  { 16, "GOMP_6.0.1",      3, SINCE_15, 16 },
  { 15, "GOMP_6.0",        3, SINCE_15, 16 },
  { 14, "GOMP_5.1.2",      3, SINCE_14, 16 },
  { 13, "GOMP_PLUGIN_1.4", 2, SINCE_13, 16 },
  { 12, "GOMP_5.1",        1, 0,        4 },
};
/* clang-format on */

/* The linker makes each version a symbol, whose value is 0.  */
static bool
defines_version (void *library, const char *version)
{
  dlerror ();
  return dlvsym (library, version, version) || !dlerror ();
}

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
    if (defines_version (library, generations[i].marker))
      found = &generations[i];
  if (!found)
    return gcn_fail (err, "%s is older than GCC 12's libgomp, which this plugin needs; use that GCC's own plugin",
                     info.dli_fname);
  if (found->interface == 0)
    return gcn_fail (err,
                     "%s is the libgomp of GCC %u or later, but this plugin knows only those of GCC 12 to 16; take the "
                     "plugin's directory off LD_LIBRARY_PATH to use GCC's own",
                     info.dli_fname, found->gcc);
  if (!BIND (library, target_task_completion) || !BIND (library, acc_default_dim) || !BIND (library, goacc_thread)
      || !BIND (library, goacc_profiling_dispatch)
      || (found->features & GCN_HAS_REVERSE_OFFLOAD && !BIND (library, target_rev)))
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

bool
gcn_libgomp_has (enum gcn_libgomp_feature feature)
{
  return gcn_libgomp.generation->features & feature;
}

/* The only other plugin for GPUs is loaded before this one.  */
int
gcn_libgomp_other_devices (unsigned requirements)
{
  void *plugin = dlopen ("libgomp-plugin-nvptx.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!plugin)
    return 0;
  int (*count) (unsigned) = (int (*) (unsigned))dlsym (plugin, "GOMP_OFFLOAD_get_num_devices");
  const int found = count ? count (requirements) : 0;
  dlclose (plugin);
  return found > 0 ? found : 0;
}
