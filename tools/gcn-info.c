/* gcn-info.c - Say what this machine can offload to, how to build for it, and whether a program would run here.  */
#include "tools/devices.h"
#include "tools/program.h"
#include "tools/support.h"
#include "tools/survey.h"
#include "tools/toolchain.h"
#include "tools/typos.h"

#include <argp.h>
#include <err.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

enum format
{
  FORMAT_TREE,
  FORMAT_LIST = 'l',
  FORMAT_JSON = 256,
  FORMAT_ARCH,
  FORMAT_CFLAGS
};

struct options
{
  enum format format;
  const char *program;
};

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct options *options = state->input;
  if (key == ARGP_KEY_ARG)
    {
      if (options->program)
        argp_error (state, "\"%s\" is a second program; name only one", arg);
      const char *on_path = access (arg, F_OK) == 0 ? NULL : find_program (arg);
      options->program = on_path ? on_path : arg;
      return 0;
    }
  if (key != FORMAT_LIST && (key < FORMAT_JSON || key > FORMAT_CFLAGS))
    return ARGP_ERR_UNKNOWN;
  if (options->format != FORMAT_TREE && options->format != (enum format)key)
    argp_error (state, "choose one of -l, --json, --arch and --cflags");
  options->format = (enum format)key;
  return 0;
}

static struct options
parse_options (int argc, char **argv)
{
  static const struct argp_option table[] = {
    { "list", FORMAT_LIST, NULL, 0, "One line for each device and image", 0 },
    { "json", FORMAT_JSON, NULL, 0, "Everything, as JSON", 0 },
    { "arch", FORMAT_ARCH, NULL, 0, "Only the processor to build for, or that BINARY was built for", 0 },
    { "cflags", FORMAT_CFLAGS, NULL, 0, "Only the options that make GCC compile and link for that processor", 0 },
    { 0 },
  };
  static const struct argp parser = {
    .options = table,
    .parser = parse_option,
    .args_doc = "[BINARY]",
    .doc = "Show the AMD GPUs, software devices and toolchain of this machine, and whether BINARY would offload here."
           "\vExample: gcc -O3 -fopenmp $(gcn-info --cflags) heat.c -o heat\n\nThe exit status is 0 if there is a "
           "device (that runs BINARY), 1 if not, and 2 for a mistake in the command.",
  };
  argp_program_version = "gcn-info (" PACKAGE_NAME ") " PACKAGE_VERSION;
  argp_err_exit_status = EXIT_USAGE;
  struct options options = { 0 };
  argp_parse (&parser, argc, argv, 0, NULL, &options);
  return options;
}

static const struct gcn_arch *
find_arch (const char *program)
{
  struct gcn_error error;
  if (program)
    {
      const struct gcn_arch *arch;
      if (!program_arch (program, &arch, &error))
        errx (EXIT_USAGE, "%s", error.message);
      if (!arch)
        errx (EXIT_FAILURE, "%s holds no GCN code for a known processor", program);
      return arch;
    }
  enum gcn_device_kind kind;
  if (!gcn_device_kind_setting (&kind, &error))
    errx (EXIT_USAGE, "%s", error.message);
  const struct device *device = kind != GCN_DEVICE_SOFT && gcn_gpu_possible (&error)
                                    ? devices_find (devices_list (GCN_DEVICE_GPU), NULL, &error)
                                    : NULL;
  struct gcn_error soft_error;
  if (!device)
    device = devices_find (devices_list (GCN_DEVICE_SOFT), NULL, &soft_error);
  if (!device)
    errx (EXIT_FAILURE, "no device to build for: %s", soft_error.message);
  return device->arch;
}

static void
print_flags (const struct gcn_arch *arch)
{
  const struct toolchain *toolchain = toolchain_find ();
  if (!toolchain->libraries)
    errx (EXIT_FAILURE, "%s", toolchain->problem.message);
  if (!toolchain_supports (toolchain, arch))
    errx (EXIT_FAILURE, "%s %s cannot link programs for %s; set CC to a newer GCC", toolchain->compiler,
          toolchain->version, arch->name);
  char *flags = toolchain_flags (toolchain, arch);
  puts (flags);
  free (flags);
}

static bool
has_devices (const json_t *found, const char *kind)
{
  return json_is_null (json_object_get (json_object_get (found, kind), "problem"));
}

static bool
report (const struct options *options)
{
  json_t *found = survey (options->program);
  if (options->format == FORMAT_JSON)
    {
      json_dumpf (found, stdout, JSON_INDENT (2));
      putchar ('\n');
    }
  else if (options->format == FORMAT_LIST)
    survey_print_list (found);
  else
    survey_print_tree (found);
  const bool runs = options->program ? json_is_string (json_object_get (json_object_get (found, "program"), "runs_on"))
                                     : has_devices (found, "gpu") || has_devices (found, "software");
  json_decref (found);
  return runs;
}

int
main (int argc, char **argv)
{
  setlocale (LC_CTYPE, "");
  const struct options options = parse_options (argc, argv);
  warn_of_typos ();
  bool fine = true;
  if (options.format == FORMAT_ARCH)
    puts (find_arch (options.program)->name);
  else if (options.format == FORMAT_CFLAGS)
    print_flags (find_arch (options.program));
  else
    fine = report (&options);
  if (fflush (stdout) != 0 || ferror (stdout))
    err (EXIT_USAGE, "cannot write the output");
  return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
