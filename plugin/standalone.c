/* standalone.c - Run a program whose "main" is device code: GCC's, or a freestanding one with LLVM's "_start".  The
   process ends straight afterwards, so nothing is given back.  */
#include "common/standalone.h"

#include "plugin/console.h"
#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What GCC's own runner gives "main".  */
#define MAIN_STACK_SIZE ((uint64_t)1 << 20)
#define SIGNAL_STATUS 128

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
  char rest[238];
};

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
has_kernel (const struct gcn_executable *executable, const char *name)
{
  struct gcn_kernel kernel;
  struct gcn_error absent;
  return gcn_executable_kernel (executable, name, &kernel, &absent);
}

/* Run kernel NAME, if there is one, as LAUNCH says.  */
static bool
run (const struct gcn_executable *executable, const char *name, struct gcn_launch launch, uint32_t *return_value,
     struct gcn_error *err)
{
  struct gcn_kernel kernel;
  if (!gcn_executable_kernel (executable, name, &kernel, err))
    return true;
  launch.kernel = &kernel;
  launch.grid = (struct gcn_grid){ .teams = 1, .threads = 1 };
  launch.standalone = true;
  const bool ran = gcn_launch_run (&launch, err);
  if (gcn_must_end ())
    gcn_end_now ();
  if (return_value)
    *return_value = launch.return_value;
  return ran;
}

static bool
run_main (const struct gcn_executable *executable, const struct start_arguments *arguments, int *status,
          struct gcn_error *err)
{
  if (!gcn_options.stack_size)
    gcn_options.stack_size = MAIN_STACK_SIZE;
  const struct gcn_launch launch = { .host_table = arguments, .table_size = offsetof (struct start_arguments, envp) };
  uint32_t value = GCN_RETURNED << 16;
  if (!run (executable, "_init_array", launch, &value, err)
      || (value >> 16 == GCN_RETURNED && !run (executable, "main", launch, &value, err)))
    return false;
  const unsigned mark = value >> 16, signal = mark == GCN_EXITED ? value >> 8 & 0xff : 0;
  if (mark != GCN_EXITED && mark != 0)
    return gcn_fail (err, "the program ended without an exit status (it left %#x); look for a stray write", value);
  *status = (int)(signal ? SIGNAL_STATUS + signal : value & 0xff);
  if (signal)
    gcn_say ("the program ended with signal %u (%s)", signal, strsignal ((int)signal));
  return signal || run (executable, "_fini_array", launch, NULL, err);
}

/* Run kernel NAME on one lane, with the SIZE bytes of ARGUMENTS.  */
static bool
run_lane (const struct gcn_executable *executable, const char *name, const void *arguments, size_t size,
          struct gcn_error *err)
{
  static const struct hidden_arguments hidden = { .group_counts = { 1, 1, 1 }, .group_sizes = { 1, 1, 1 } };
  char block[sizeof (struct start_arguments) + sizeof hidden] = { 0 };
  memcpy (mempcpy (block, arguments, size), &hidden, sizeof hidden);
  return run (executable, name,
              (struct gcn_launch){ .host_table = block, .table_size = sizeof block, .one_lane = true }, NULL, err);
}

static bool
run_start (const struct gcn_executable *executable, struct start_arguments *arguments, char *const *envp, int *status,
           struct gcn_error *err)
{
  if (gcn_executable_variable (executable, "__llvm_rpc_client")
      || gcn_executable_variable (executable, "__llvm_libc_rpc_client"))
    return gcn_fail (err, "the program uses the host services of LLVM's C library; run it with LLVM's own loader");
  struct gcn_device *device = executable->device;
  int64_t result = 0;
  arguments->envp = upload_strings (device, envp, err);
  arguments->status = gcn_memory_alloc (device, sizeof result, "the exit status", err);
  if (!arguments->envp || !upload (device, arguments->status, &result, sizeof result, err)
      || !run_lane (executable, "_begin", arguments, offsetof (struct start_arguments, status), err)
      || !run_lane (executable, "_start", arguments, sizeof *arguments, err)
      || !gcn_copy_now (device, GCN_FROM_DEVICE, &result, arguments->status, sizeof result, err))
    return false;
  *status = (int)(result & 0xff);
  return run_lane (executable, "_end", &result, sizeof result, err);
}

static struct gcn_device *
open_device (const struct gcn_arch *arch, struct gcn_error *err)
{
  const int count = gcn_options_read (err) ? gcn_devices_find (err) : 0;
  /* If none fits, loading on the first one says why.  */
  struct gcn_device *device = count > 0 ? gcn_device_by_number (0) : NULL;
  for (int number = count - 1; arch && number >= 0; number--)
    if (gcn_arch_runs (gcn_device_by_number (number)->arch, arch))
      device = gcn_device_by_number (number);
  return device && gcn_device_open (device, err) ? device : NULL;
}

bool
gcn_plugin_run_standalone (const struct gcn_code_object *program, char *const *argv, char *const *envp, int *status,
                           struct gcn_error *err)
{
  static struct gcn_executable executable;
  struct gcn_device *device = open_device (program->arch, err);
  if (!device || !gcn_executable_load (&executable, device, program->elf, program->size, err))
    return false;
  struct start_arguments arguments = { .argc = count_strings (argv), .argv = upload_strings (device, argv, err) };
  if (!arguments.argv)
    return false;
  if (has_kernel (&executable, "main"))
    return run_main (&executable, &arguments, status, err);
  if (has_kernel (&executable, "_start"))
    return run_start (&executable, &arguments, envp, status, err);
  return gcn_fail (err, "it has neither a \"main\" nor a \"_start\" kernel, so it is no standalone program");
}
