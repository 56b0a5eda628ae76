/* gcn-run.c - Choose a device for a program, put that choice into the environment, and become the program.  */
#include "common/paths.h"
#include "common/rank.h"
#include "common/settings.h"
#include "tools/devices.h"
#include "tools/layout.h"
#include "tools/program.h"
#include "tools/run-options.h"
#include "tools/run-rank.h"
#include "tools/run-standalone.h"
#include "tools/support.h"
#include "tools/typos.h"

#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM_LIBRARY "libgomp-shim.so.0"
#define SYSTEM_SWITCH "/etc/ld.so.conf.d/00-gomp-gcn.conf"

struct choice
{
  const struct gcn_arch *code;    /* NULL if no image was found.  */
  const struct device_list *gpus; /* NULL for the software device.  */
  const struct device *gpu;
  struct gcn_error no_gpu;
  char binding[64];
};

static void
set_and_free (const char *name, char *value)
{
  set_variable (name, value);
  free (value);
}

/* An empty entry would stand for the working directory.  */
static void
prepend (const char *name, const char *entry)
{
  const char *rest = gcn_setting (name);
  set_and_free (name, text_of ("%s%s%s", entry, rest ? ":" : "", rest ? rest : ""));
}

static void
preload (const char *name, const char *purpose)
{
  char *path = layout_require_library (name, purpose);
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
  set_variable ("GCN_DEVICE", options->kind == GCN_DEVICE_AUTO && choice->code ? "auto" : "gpu");
  if (options->stock)
    set_variable ("HSA_RUNTIME_LIB", choice->gpus->library.path);
}

static void
use_soft (const struct run_options *options, const struct choice *choice)
{
  if (options->arch)
    set_variable ("SOFTGCN_ARCH", options->arch);
  else if (choice->code)
    devices_pose_for (choice->code);
  if (options->devices)
    set_and_free ("SOFTGCN_DEVICES", text_of ("%u", options->devices));
  if (options->rocr)
    {
      /* ROCr takes the software device for a GPU, and so must the plugin.  */
      const char *runtime = gcn_setting ("HSA_RUNTIME_LIB");
      if (runtime && strstr (runtime, "libhsa-softgcn"))
        unsetenv ("HSA_RUNTIME_LIB");
      char *driver = layout_require_library (KMT_LIBRARY, "--rocr");
      prepend ("LD_LIBRARY_PATH", dirname (driver));
      free (driver);
      set_variable ("GCN_DEVICE", "gpu");
      return;
    }
  char *runtime = layout_require_library (GCN_SOFT_LIBRARY, "the software device");
  if (options->stock)
    set_variable ("HSA_RUNTIME_LIB", runtime);
  free (runtime);
  set_variable ("GCN_DEVICE", options->kind == GCN_DEVICE_AUTO ? "auto" : "soft");
}

/* A module file or an outer gcn-run may have put our plugin on the loader's path.  */
static void
hide_our_plugin (void)
{
  const char *path = gcn_setting ("LD_LIBRARY_PATH");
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
  const char *rest = gcn_setting ("LD_LIBRARY_PATH");
  set_and_free ("LD_LIBRARY_PATH", text_of ("%s%s%s", rest ? rest : "", rest ? ":" : "", directory));
  free (directory);
}

static void
use_our_plugin (void)
{
  free (layout_require_library (GCN_PLUGIN_LIBRARY, "offloading"));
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
    set_variable ("GCN_TRACE", "1");
  if (options->profile)
    set_variable ("GCN_PROFILE", "1");
  set_path ("GCN_PROFILE_FILE", options->profile_file);
  if (!options->check)
    return;
  set_variable ("GCN_CHECK", options->check);
  set_path ("GCN_CHECK_FILE", options->check_report);
  /* A block that the plugin gave out again would hide a use after its end.  */
  if (!gcn_setting ("GCN_CACHE_SIZE"))
    set_variable ("GCN_CACHE_SIZE", "0");
}

static void
bind_rank (struct choice *choice)
{
  const struct device_list *list = choice->gpus ? choice->gpus : devices_list (GCN_DEVICE_SOFT);
  const struct device *device = rank_bind (list, choice->code);
  if (choice->gpu)
    choice->gpu = device;
  snprintf (choice->binding, sizeof choice->binding, ", device %s for local rank %d",
            gcn_setting ("ROCR_VISIBLE_DEVICES"), gcn_local_rank ());
}

static void
announce (const struct run_options *options, const struct choice *choice)
{
  const char *arch = choice->gpu ? choice->gpu->processor : gcn_setting ("SOFTGCN_ARCH");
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
    run_standalone (&options, choice.gpu != NULL, path);
  if (options.blocks || options.threads)
    errx (EXIT_TOOL_FAILED,
          "--blocks and --threads are for standalone GCN programs; for %s, set GCN_NUM_TEAMS and GCN_NUM_THREADS",
          path);
  execvp (path, options.command);
  err (errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s", path);
}
