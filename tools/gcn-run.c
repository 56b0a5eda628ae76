/* gcn-run.c - Choose a device for a program, put that choice into the environment, and become the program.  */
#include "common/paths.h"
#include "common/rank.h"
#include "common/standalone.h"
#include "tools/devices.h"
#include "tools/layout.h"
#include "tools/program.h"
#include "tools/run-options.h"
#include "tools/support.h"
#include "tools/typos.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM_LIBRARY "libgomp-shim.so.0"
#define SYSTEM_SWITCH "/etc/ld.so.conf.d/00-gomp-gcn.conf"
#define KMT_LIBRARY "kmt/libhsakmt.so.1"

struct choice
{
  const struct gcn_arch *code;    /* NULL if no image was found.  */
  const struct device_list *gpus; /* NULL for the software device.  */
  const struct device *gpu;
  struct gcn_error no_gpu;
  char binding[64];
};

static void
set (const char *name, const char *value)
{
  if (setenv (name, value, 1) != 0)
    err (EXIT_TOOL_FAILED, "cannot set %s", name);
}

static void
set_and_free (const char *name, char *value)
{
  set (name, value);
  free (value);
}

/* An empty entry would stand for the working directory.  */
static void
prepend (const char *name, const char *entry)
{
  const char *rest = environment_value (name);
  set_and_free (name, text_of ("%s%s%s", entry, rest ? ":" : "", rest ? rest : ""));
}

static char *
require_library (const char *name, const char *purpose)
{
  char *path = layout_library (name);
  if (!path)
    errx (EXIT_TOOL_FAILED, "%s needs %s, which is not in %s; build and install it", purpose, name,
          layout_private_directory ());
  return path;
}

static void
preload (const char *name, const char *purpose)
{
  char *path = require_library (name, purpose);
  if (strpbrk (path, " :"))
    errx (EXIT_TOOL_FAILED, "LD_PRELOAD cannot name \"%s\"; install under a path without spaces or colons", path);
  prepend ("LD_PRELOAD", path);
  free (path);
  /* AddressSanitizer would refuse to start behind a preloaded library, though ours replace nothing that it does.  */
  prepend ("ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void
choose_device (const struct run_options *options, struct choice *choice)
{
  if (options->kind == GCN_DEVICE_SOFT || (options->kind == GCN_DEVICE_AUTO && !gcn_gpu_possible (&choice->no_gpu)))
    return;
  const struct device_list *gpus = devices_list (GCN_DEVICE_GPU);
  choice->gpu = devices_find (gpus, choice->code, &choice->no_gpu);
  if (choice->gpu)
    choice->gpus = gpus;
  else if (options->kind == GCN_DEVICE_GPU)
    errx (EXIT_TOOL_FAILED, "no GPU for %s: %s", options->command[0], choice->no_gpu.message);
}

static void
use_gpu (const struct run_options *options, const struct choice *choice)
{
  /* An image that could not be seen from here must not end up on the software device unannounced.  */
  set ("GCN_DEVICE", options->kind == GCN_DEVICE_AUTO && choice->code ? "auto" : "gpu");
  if (options->stock)
    set ("HSA_RUNTIME_LIB", choice->gpus->library.path);
}

static void
use_soft (const struct run_options *options, const struct choice *choice)
{
  if (options->arch)
    set ("SOFTGCN_ARCH", options->arch);
  else if (choice->code)
    devices_pose_for (choice->code);
  if (options->devices)
    set_and_free ("SOFTGCN_DEVICES", text_of ("%u", options->devices));
  if (options->rocr)
    {
      /* ROCr takes the software device for a GPU, and so must the plugin.  */
      const char *runtime = environment_value ("HSA_RUNTIME_LIB");
      if (runtime && strstr (runtime, "libhsa-softgcn"))
        unsetenv ("HSA_RUNTIME_LIB");
      char *driver = require_library (KMT_LIBRARY, "--rocr");
      prepend ("LD_LIBRARY_PATH", dirname (driver));
      free (driver);
      set ("GCN_DEVICE", "gpu");
      return;
    }
  char *runtime = require_library (GCN_SOFT_LIBRARY, "the software device");
  if (options->stock)
    set ("HSA_RUNTIME_LIB", runtime);
  free (runtime);
  set ("GCN_DEVICE", options->kind == GCN_DEVICE_AUTO ? "auto" : "soft");
}

/* A module file or an outer gcn-run may have put our plugin on the loader's path.  */
static void
hide_our_plugin (void)
{
  const char *path = environment_value ("LD_LIBRARY_PATH");
  if (!path)
    return;
  char *entries = text_of ("%s", path);
  unsetenv ("LD_LIBRARY_PATH");
  for (char *colon = entries; colon;)
    {
      colon = strrchr (entries, ':');
      const char *entry = colon ? colon + 1 : entries;
      char *real = realpath (entry, NULL);
      if (*entry && (!real || strcmp (real, layout_private_directory ()) != 0))
        prepend ("LD_LIBRARY_PATH", entry);
      free (real);
      if (colon)
        *colon = '\0';
    }
  free (entries);
}

/* If ours has been made the system's, the loader's cache names it, and only LD_LIBRARY_PATH comes before that.  */
static void
use_stock_plugin (void)
{
  hide_our_plugin ();
  if (access (SYSTEM_SWITCH, F_OK) != 0)
    return;
  char *directory = layout_stock_plugin_directory ();
  if (!directory)
    errx (EXIT_TOOL_FAILED, "--stock needs GCC's " GCN_PLUGIN_LIBRARY " (Debian and Ubuntu: libgomp-plugin-amdgcn1)");
  const char *rest = environment_value ("LD_LIBRARY_PATH");
  set_and_free ("LD_LIBRARY_PATH", text_of ("%s%s%s", rest ? rest : "", rest ? ":" : "", directory));
  free (directory);
}

static void
use_our_plugin (void)
{
  free (require_library (GCN_PLUGIN_LIBRARY, "offloading"));
  prepend ("LD_LIBRARY_PATH", layout_private_directory ());
}

static void
set_path (const char *name, const char *path)
{
  if (!path)
    return;
  char *absolute = gcn_absolute_path (path);
  if (!absolute)
    errx (EXIT_TOOL_FAILED, "out of memory");
  set_and_free (name, absolute);
}

static void
use_shim (const struct run_options *options)
{
  preload (SHIM_LIBRARY, "--shim, --check, --trace or --profile");
  if (options->trace)
    set ("GCN_TRACE", "1");
  if (options->profile)
    set ("GCN_PROFILE", "1");
  set_path ("GCN_PROFILE_FILE", options->profile_file);
  if (!options->check)
    return;
  set ("GCN_CHECK", options->check);
  set_path ("GCN_CHECK_FILE", options->check_report);
  /* A block that the plugin gave out again would hide a use after its end.  */
  if (!environment_value ("GCN_CACHE_SIZE"))
    set ("GCN_CACHE_SIZE", "0");
}

/* The position, among the devices that are visible now, of the one for local rank RANK.  */
static unsigned
device_for_rank (struct choice *choice, unsigned rank)
{
  const struct device_list *list = choice->gpus ? choice->gpus : devices_list (GCN_DEVICE_SOFT);
  struct gcn_error error;
  const struct device *first = devices_find (list, choice->code, &error);
  if (!first)
    errx (EXIT_TOOL_FAILED, "%s", error.message);
  unsigned fitting[MAX_DEVICES] = { first - list->devices }, count = 1;
  for (unsigned i = fitting[0] + 1; i < list->count; i++)
    if (list->devices[i].arch && list->devices[i].arch->integrated == first->arch->integrated
        && gcn_arch_runs (list->devices[i].arch, choice->code ? choice->code : first->arch))
      fitting[count++] = i;
  if (choice->gpu)
    choice->gpu = &list->devices[fitting[rank % count]];
  return fitting[rank % count];
}

/* Hiding the other devices works for OpenMP and OpenACC alike, and also if the program picks a device itself.  */
static void
bind_rank (struct choice *choice)
{
  const int rank = gcn_local_rank ();
  if (rank < 0)
    errx (EXIT_TOOL_FAILED, "--bind-rank found no local MPI rank in the environment; put the launcher first: "
                            "mpirun -n 4 gcn-run --bind-rank PROGRAM");
  const char *visible = environment_value ("ROCR_VISIBLE_DEVICES");
  const unsigned position = device_for_rank (choice, rank);
  for (unsigned i = 0; visible && i < position && strchr (visible, ','); i++)
    visible = strchr (visible, ',') + 1;
  char *device = visible ? text_of ("%.*s", (int)strcspn (visible, ","), visible) : text_of ("%u", position);
  snprintf (choice->binding, sizeof choice->binding, ", device %s for local rank %d", device, rank);
  set_and_free ("ROCR_VISIBLE_DEVICES", device);
}

static void
announce (const struct run_options *options, const struct choice *choice)
{
  const char *arch = choice->gpu ? choice->gpu->processor : environment_value ("SOFTGCN_ARCH");
  const char *where = choice->gpu ? choice->gpu->product : "the software device";
  /* The cause's fix, after its semicolon, is for gcn-info to tell.  */
  const char *cause = choice->gpu ? "" : choice->no_gpu.message;
  warnx ("running on %s (%s%s)%s%s%s%.*s", where, arch ? arch : "no GCN code found yet", choice->binding,
         options->rocr ? " under ROCr" : "", options->stock ? " with GCC's plugin" : "", *cause ? ": " : "",
         (int)strcspn (cause, ";"), cause);
}

static char *
require_program (const char *name)
{
  char *path = find_program (name);
  if (path)
    return path;
  if (access (name, F_OK) == 0)
    errx (EXIT_NOT_FOUND, "%s: not found on PATH; to run the file in this directory, write ./%s", name, name);
  errx (EXIT_NOT_FOUND, "%s: no such program", name);
}

static bool
run_code_object (const struct gcn_code_object *program, void *data)
{
  const struct run_options *options = data;
  /* The loader has read LD_LIBRARY_PATH already, but ROCr will take a driver library that is loaded.  */
  if (options->rocr && !dlopen (require_library (KMT_LIBRARY, "--rocr"), RTLD_NOW))
    errx (EXIT_TOOL_FAILED, "%s", dlerror ());
  void *plugin = dlopen (require_library (GCN_PLUGIN_LIBRARY, "offloading"), RTLD_NOW);
  __typeof__ (gcn_plugin_run_standalone) *run = plugin ? dlsym (plugin, "gcn_plugin_run_standalone") : NULL;
  if (!run)
    errx (EXIT_TOOL_FAILED, "%s", dlerror ());
  int status;
  struct gcn_error error;
  if (!run (program, options->command, environ, &status, &error))
    errx (EXIT_CANNOT_RUN, "cannot run %s: %s", options->command[0], error.message);
  exit (status);
}

static _Noreturn void
run_standalone (struct run_options *options, const struct choice *choice, const char *path)
{
  if (options->stock || options->check || options->trace || options->profile)
    errx (EXIT_TOOL_FAILED, "%s runs without libgomp, so --stock, --check, --trace and --profile do not apply", path);
  /* The plugin would find no image in this process to choose by.  */
  set ("GCN_DEVICE", choice->gpu || options->rocr ? "gpu" : "soft");
  struct gcn_error error;
  if (gcn_images_in_file (path, run_code_object, options, &error))
    gcn_fail (&error, "%s is GCN code, but is cut short or not linked; link it with the GCN compiler or ld.lld -shared",
              path);
  errx (EXIT_CANNOT_RUN, "%s", error.message);
}

int
main (int argc, char **argv)
{
  struct run_options options;
  run_options_parse (argc, argv, &options);
  warn_of_typos ();
  const char *path = require_program (options.command[0]);
  struct choice choice = { 0 };
  struct gcn_error ignored; /* A file that cannot be read may still run, and exec explains one that does not.  */
  program_arch (path, &choice.code, &ignored);

  choose_device (&options, &choice);
  if (choice.gpu)
    use_gpu (&options, &choice);
  else
    use_soft (&options, &choice);
  if (options.stock)
    use_stock_plugin ();
  else
    use_our_plugin ();
  if (options.shim)
    use_shim (&options);
  if (options.bind_rank)
    bind_rank (&choice);
  if (!options.quiet)
    announce (&options, &choice);

  if (program_is_standalone (path))
    run_standalone (&options, &choice, path);
  execvp (path, options.command);
  err (errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s", path);
}
