/* standalone.c - Run a program whose "main" is device code: GCC's, or a freestanding one with LLVM's "_start".  The
   process ends straight afterwards, so nothing is given back.  */
#include "common/standalone.h"

#include "plugin/console.h"
#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/report.h"
#include "plugin/rpc-libc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What GCC's runner and LLVM's loader both give a wave.  */
#define STACK_SIZE ((uint64_t)1 << 20)

/* Older HSA headers lack it.  */
#define AGENT_INFO_TIMESTAMP_FREQUENCY ((hsa_agent_info_t)0xa016)

/* GCC's kernels read the first two, and go on with the plugin's own arguments.  */
struct start_arguments
{
  int32_t argc;
  void *argv, *envp;
  int32_t *status;
};

/* From code object version 5 on, these follow a kernel's declared arguments.  */
struct hidden_arguments
{
  uint32_t group_counts[3];
  uint16_t group_sizes[3];
  char unused[46];
  uint16_t dimensions;
  char rest[190];
};

static const struct gcn_grid single = { .teams = 1, .threads = 1 };

static int
count_strings (char *const *strings)
{
  int count = 0;
  while (strings[count])
    count++;
  return count;
}

static void *
upload (struct gcn_device *device, void *block, const void *bytes, size_t size, struct gcn_error *err)
{
  return block && gcn_copy_now (device, GCN_TO_DEVICE, block, bytes, size, err) ? block : NULL;
}

/* One device block with the pointers, their closing NULL and the text.  */
static void *
upload_strings (struct gcn_device *device, char *const *strings, struct gcn_error *err)
{
  const int count = count_strings (strings);
  const size_t table_size = (count + 1) * sizeof *strings;
  size_t size = table_size;
  for (int i = 0; i < count; i++)
    size += strlen (strings[i]) + 1;
  size = roundup (size, sizeof (uint64_t)); /* The C library reads strings in whole words.  */
  char *block = gcn_memory_alloc (device, size, "the program's arguments", err);
  if (!block)
    return NULL;
  char *image = gcn_new (size), *text = image + table_size;
  for (int i = 0; i < count; i++)
    {
      ((char **)image)[i] = block + (text - image);
      text = stpcpy (text, strings[i]) + 1;
    }
  block = upload (device, block, image, size, err);
  free (image);
  return block;
}

static bool
find_kernel (const struct gcn_executable *executable, const char *name, struct gcn_kernel *kernel)
{
  struct gcn_error absent;
  return gcn_executable_kernel (executable, name, kernel, &absent);
}

/* Both conventions have kernels that a program may leave out.  */
static bool
run_gcc_kernel (const struct gcn_executable *executable, const char *name, const struct start_arguments *arguments,
                uint32_t *return_value, struct gcn_error *err)
{
  struct gcn_kernel kernel;
  if (!find_kernel (executable, name, &kernel))
    return true;
  struct gcn_launch launch = { &kernel, single, .host_table = arguments,
                               .table_size = offsetof (struct start_arguments, envp), .standalone = true };
  const bool ran = gcn_launch_run (&launch, err);
  if (gcn_must_end ())
    gcn_end_now ();
  *return_value = launch.return_value;
  return ran;
}

static bool
run_main (const struct gcn_executable *executable, const struct start_arguments *arguments, int *status,
          struct gcn_error *err)
{
  uint32_t value = GCN_RETURNED << 16;
  if (!run_gcc_kernel (executable, "_init_array", arguments, &value, err)
      || (value >> 16 == GCN_RETURNED && !run_gcc_kernel (executable, "main", arguments, &value, err)))
    return false;
  const unsigned mark = value >> 16, signal = mark == GCN_EXITED ? value >> 8 & 0xff : 0;
  if (mark != GCN_EXITED && mark != 0)
    return gcn_fail (err, "the program ended without an exit status (it left %#x); look for a stray write", value);
  *status = signal ? gcn_status_of_signal ((int)signal) : (uint8_t)value;
  return signal || run_gcc_kernel (executable, "_fini_array", arguments, &value, err);
}

/* The kernel may declare fewer than the SIZE bytes of ARGUMENTS.  */
static bool
run_llvm_kernel (const struct gcn_executable *executable, struct gcn_rpc *rpc, const char *name, struct gcn_grid grid,
                 const void *arguments, size_t size, struct gcn_error *err)
{
  struct gcn_kernel kernel;
  if (!find_kernel (executable, name, &kernel))
    return true;
  const struct hidden_arguments hidden
      = { .group_counts = { grid.teams, 1, 1 }, .group_sizes = { (uint16_t)grid.threads, 1, 1 }, .dimensions = 1 };
  char block[sizeof (struct start_arguments) + sizeof hidden] = { 0 };
  if (kernel.argument_size > sizeof block)
    return gcn_fail (err, "its kernel %s takes more arguments than argc, argv, envp and a status", name);
  memcpy (block, arguments, size);
  if (kernel.argument_size >= sizeof hidden)
    memcpy (block + kernel.argument_size - sizeof hidden, &hidden, sizeof hidden);
  struct gcn_launch launch
      = { &kernel, grid, .host_table = block, .table_size = sizeof block, .standalone = true, .flat = true };
  if (!gcn_rpc_start (rpc, err))
    return false;
  const bool ran = gcn_launch_run (&launch, err);
  gcn_rpc_stop (rpc);
  if (gcn_must_end ())
    gcn_end_now ();
  return ran;
}

/* If the runtime does not know the rate, the library's guess stands.  */
static bool
set_clock_rate (const struct gcn_executable *executable, struct gcn_error *err)
{
  void *variable = gcn_executable_variable (executable, "__llvm_libc_clock_freq");
  uint64_t rate;
  return !variable
         || gcn_hsa.agent_get_info (executable->device->agent, AGENT_INFO_TIMESTAMP_FREQUENCY, &rate)
                != HSA_STATUS_SUCCESS
         || upload (executable->device, variable, &rate, sizeof rate, err);
}

static bool
run_start (const struct gcn_executable *executable, struct start_arguments *arguments,
           const struct gcn_standalone_run *run, int *status, struct gcn_error *err)
{
  struct gcn_device *device = executable->device;
  const struct gcn_grid grid = { .teams = run->blocks, .threads = run->threads };
  struct gcn_rpc rpc;
  int32_t result = 0;
  arguments->envp = upload_strings (device, run->envp, err);
  arguments->status = gcn_memory_alloc (device, sizeof result, "the exit status", err);
  if (!arguments->envp || !upload (device, arguments->status, &result, sizeof result, err)
      || !gcn_rpc_connect (&rpc, executable, gcn_rpc_serve_libc, err) || !set_clock_rate (executable, err)
      || !run_llvm_kernel (executable, &rpc, "_begin", single, arguments, offsetof (struct start_arguments, status),
                           err)
      || !run_llvm_kernel (executable, &rpc, "_start", grid, arguments, sizeof *arguments, err)
      || !gcn_copy_now (device, GCN_FROM_DEVICE, &result, arguments->status, sizeof result, err))
    return false;
  *status = (uint8_t)result;
  return run_llvm_kernel (executable, &rpc, "_end", single, &result, sizeof result, err);
}

/* The first device is the one that fits best.  If it does not fit, loading says why.  */
static struct gcn_device *
open_device (const struct gcn_code_object *program, struct gcn_error *err)
{
  if (!gcn_options_read (err) || gcn_devices_find_for (&(struct gcn_demand){ program->arch, program->xnack }, err) == 0)
    return NULL;
  struct gcn_device *device = gcn_device_by_number (0);
  return gcn_device_open (device, err) ? device : NULL;
}

bool
gcn_plugin_run_standalone (const struct gcn_code_object *program, const struct gcn_standalone_run *run, int *status,
                           struct gcn_error *err)
{
  static struct gcn_executable executable;
  struct gcn_device *device = open_device (program, err);
  if (!device || !gcn_executable_load (&executable, device, program->elf, program->size, err))
    return false;
  if (!gcn_options.stack_size)
    gcn_options.stack_size = STACK_SIZE;
  struct start_arguments arguments = { count_strings (run->argv), .argv = upload_strings (device, run->argv, err) };
  if (!arguments.argv)
    return false;
  struct gcn_kernel kernel;
  if (find_kernel (&executable, "main", &kernel))
    return run->blocks > 1 || run->threads > 1
               ? gcn_fail (err, "GCC's \"main\" runs as one thread; --blocks and --threads are for a \"_start\" kernel")
               : run_main (&executable, &arguments, status, err);
  if (find_kernel (&executable, "_start", &kernel))
    return run_start (&executable, &arguments, run, status, err);
  return gcn_fail (err, "it has neither a \"main\" nor a \"_start\" kernel, so it is no standalone program");
}
