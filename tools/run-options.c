#include "tools/run-options.h"

#include "common/check.h"
#include "common/settings.h"
#include "tools/devices.h"
#include "tools/support.h"

#include <argp.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum
{
  OPTION_GPU = 256,
  OPTION_SOFT,
  OPTION_ARCH,
  OPTION_DEVICES,
  OPTION_BIND_RANK,
  OPTION_STOCK,
  OPTION_ROCR,
  OPTION_SHIM,
  OPTION_CHECK,
  OPTION_CHECK_REPORT,
  OPTION_TRACE,
  OPTION_PROFILE,
  OPTION_BLOCKS,
  OPTION_THREADS
};

enum
{
  MAX_THREADS = 1024,
  MAX_BLOCKS = 1 << 20
};

static const struct argp_option option_table[] = {
  { NULL, 0, NULL, 0, "Choosing the device:", 1 },
  { "gpu", OPTION_GPU, NULL, 0, "Fail unless a GPU fits the program", 0 },
  { "soft", OPTION_SOFT, NULL, 0, "Use the software device even if there is a GPU", 0 },
  { "arch", OPTION_ARCH, "gfxN", 0, "Make the software device pose as this processor (default: the program's)", 0 },
  { "devices", OPTION_DEVICES, "N", 0, "Offer N software devices", 0 },
  { "bind-rank", OPTION_BIND_RANK, NULL, 0, "Under mpirun or srun, give each local rank its own device", 0 },
  { NULL, 0, NULL, 0, "Seeing what happens:", 2 },
  { "check", OPTION_CHECK, "LIST", OPTION_ARG_OPTIONAL,
    "Find mapping, memory and race bugs on the software device.  LIST picks from bounds, uninit, stale, races, leaks, "
    "memory (all but races) and all",
    0 },
  { "check-report", OPTION_CHECK_REPORT, "FILE", 0, "Also write what --check finds to FILE, as JSON", 0 },
  { "trace", OPTION_TRACE, NULL, 0, "Log each launch, copy and allocation, and each fallback to the host", 0 },
  { "profile", OPTION_PROFILE, "FILE", OPTION_ARG_OPTIONAL,
    "Print time and bytes per source line at exit; also write a Chrome trace to FILE", 0 },
  { "shim", OPTION_SHIM, NULL, 0,
    "Preload libgomp-shim, which explains mapping errors and adds missing routines; the options above imply it", 0 },
  { "quiet", 'q', NULL, 0, "Do not say which device is used", 0 },
  { NULL, 0, NULL, 0, "For a standalone program with a _start kernel:", 3 },
  { "blocks", OPTION_BLOCKS, "N", 0, "Run N workgroups (default: 1)", 0 },
  { "threads", OPTION_THREADS, "N", 0, "Run N lanes in each (default: 1)", 0 },
  { NULL, 0, NULL, 0, "Cross-checks:", 4 },
  { "stock", OPTION_STOCK, NULL, 0, "Use the distribution's plugin on the same device", 0 },
  { "rocr", OPTION_ROCR, NULL, 0, "Put AMD's HSA runtime between the plugin and the software device", 0 },
  { 0 },
};

/* NAME[:MODE]...[,NAME...].  The device itself checks the modes.  */
static void
check_arch_list (const char *text)
{
  struct gcn_error error;
  char *list = text_of ("%s", text);
  for (char *rest = list, *entry; (entry = strsep (&rest, ","));)
    if (!gcn_arch_parse ("--arch", strsep (&entry, ":"), &error))
      errx (EXIT_TOOL_FAILED, "%s", error.message);
  free (list);
}

static unsigned
parse_count (const char *option, const char *text, uint64_t most)
{
  struct gcn_error error;
  uint64_t count;
  if (!gcn_parse_number (option, text, 1, most, &count, &error))
    errx (EXIT_TOOL_FAILED, "%s", error.message);
  return count;
}

/* Options outrank GCN_DEVICE.  */
static void
settle (struct run_options *options, const struct argp_state *state)
{
  struct gcn_error error;
  unsigned checks;
  const char *checks_origin = options->check ? "--check" : "GCN_CHECK";
  options->check = options->check ?: gcn_setting ("GCN_CHECK") ?: options->check_report ? "all" : NULL;
  if (options->check && !gcn_parse_checks (checks_origin, options->check, &checks, &error))
    errx (EXIT_TOOL_FAILED, "%s", error.message);
  if (options->check)
    options->soft_option = "--check";
  if (options->stock && options->check)
    argp_error (state, "--check needs events that the plugin of --stock does not report");
  if (options->rocr && options->check)
    argp_error (state, "--check would miss bugs under --rocr, whose runtime reuses and shares blocks of memory");
  if (options->kind == GCN_DEVICE_GPU && options->soft_option)
    argp_error (state, "%s needs the software device, which --gpu rules out", options->soft_option);
  if (options->stock && (options->trace || options->profile))
    argp_error (state, "--trace and --profile need events that the plugin of --stock does not report");
  if (options->soft_option)
    options->kind = GCN_DEVICE_SOFT;
  else if (options->kind == GCN_DEVICE_AUTO && gcn_setting ("GCN_DEVICE")
           && !gcn_device_kind_setting (&options->kind, &error))
    errx (EXIT_TOOL_FAILED, "%s", error.message);
  options->shim |= options->check || options->trace || options->profile || gcn_setting ("GCN_TRACE")
                   || gcn_setting ("GCN_PROFILE") || gcn_setting ("GCN_PROFILE_FILE");
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct run_options *options = state->input;
  switch (key)
    {
    case OPTION_GPU:
      options->kind = GCN_DEVICE_GPU;
      break;
    case OPTION_SOFT:
      options->soft_option = "--soft";
      break;
    case OPTION_ARCH:
      options->soft_option = "--arch";
      check_arch_list (arg);
      options->arch = arg;
      break;
    case OPTION_DEVICES:
      options->soft_option = "--devices";
      options->devices = parse_count ("--devices", arg, MAX_DEVICES);
      break;
    case OPTION_BLOCKS:
      options->blocks = parse_count ("--blocks", arg, MAX_BLOCKS);
      break;
    case OPTION_THREADS:
      options->threads = parse_count ("--threads", arg, MAX_THREADS);
      break;
    case OPTION_ROCR:
      options->soft_option = "--rocr";
      options->rocr = true;
      break;
    case OPTION_BIND_RANK:
      options->bind_rank = true;
      break;
    case OPTION_STOCK:
      options->stock = true;
      break;
    case OPTION_SHIM:
      options->shim = true;
      break;
    case OPTION_CHECK:
      options->check = arg ?: "all";
      break;
    case OPTION_CHECK_REPORT:
      if (!*arg)
        argp_error (state, "--check-report= needs a file name");
      options->check_report = arg;
      break;
    case OPTION_TRACE:
      options->trace = true;
      break;
    case OPTION_PROFILE:
      if (arg && !*arg)
        argp_error (state, "--profile= needs a file name");
      options->profile = true;
      options->profile_file = arg;
      break;
    case 'q':
      options->quiet = true;
      break;
    case ARGP_KEY_ARGS:
      options->command = state->argv + state->next;
      break;
    case ARGP_KEY_NO_ARGS:
      argp_error (state, "no program to run");
      break;
    case ARGP_KEY_END:
      settle (options, state);
      break;
    default:
      return ARGP_ERR_UNKNOWN;
    }
  return 0;
}

void
run_options_parse (int argc, char **argv, struct run_options *options)
{
  static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "PROGRAM [ARG]...",
    .doc = "Run a program that GCC built for AMD GPUs, or a standalone GCN executable: on a GPU that fits it, or else "
           "on the software device.\vThe exit status is the program's; or 125 if gcn-run itself fails, 126 if the "
           "program cannot be run, 127 if it is not found.",
  };
  argp_program_version = "gcn-run (" PACKAGE_NAME ") " PACKAGE_VERSION;
  argp_err_exit_status = EXIT_TOOL_FAILED;
  *options = (struct run_options){ .kind = GCN_DEVICE_AUTO };
  argp_parse (&parser, argc, argv, ARGP_IN_ORDER, NULL, options);
}
