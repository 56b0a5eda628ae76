#include "tools/run-standalone.h"

#include "common/standalone.h"
#include "tools/layout.h"
#include "tools/support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

static void *
load (const char *name, const char *purpose)
{
  char *path = layout_require_library (name, purpose);
  void *library = dlopen (path, RTLD_NOW);
  if (!library)
    errx (EXIT_TOOL_FAILED, "%s", dlerror ());
  free (path);
  return library;
}

static bool
run_code_object (const struct gcn_code_object *program, void *data)
{
  const struct run_options *options = data;
  /* The loader has read LD_LIBRARY_PATH already, but ROCr will take a driver library that is loaded.  */
  if (options->rocr)
    load (KMT_LIBRARY, "--rocr");
  __typeof__ (gcn_plugin_run_standalone) *run
      = dlsym (load (GCN_PLUGIN_LIBRARY, "offloading"), "gcn_plugin_run_standalone");
  if (!run)
    errx (EXIT_TOOL_FAILED, "%s", dlerror ());
  const struct gcn_standalone_run how = { options->command, environ, options->blocks ?: 1, options->threads ?: 1 };
  int status;
  struct gcn_error error;
  if (!run (program, &how, &status, &error))
    errx (EXIT_CANNOT_RUN, "cannot run %s: %s", options->command[0], error.message);
  exit (status);
}

void
run_standalone (const struct run_options *options, bool on_gpu, const char *path)
{
  if (options->stock || options->check || options->trace || options->profile)
    errx (EXIT_TOOL_FAILED, "%s runs without libgomp, so --stock, --check, --trace and --profile do not apply", path);
  set_variable ("GCN_DEVICE", on_gpu || options->rocr ? "gpu" : "soft");
  struct gcn_error error;
  if (gcn_images_in_file (path, run_code_object, (void *)options, &error))
    gcn_fail (&error, "%s is GCN code, but is cut short or not linked; link it with the GCN compiler or ld.lld -shared",
              path);
  errx (EXIT_CANNOT_RUN, "%s", error.message);
}
