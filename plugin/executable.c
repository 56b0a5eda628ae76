#include "plugin/executable.h"

#include "common/images.h"
#include "plugin/device.h"
#include "plugin/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool
load_code (struct gcn_executable *executable, const void *elf, size_t size, struct gcn_error *err)
{
  return gcn_hsa_ok (gcn_hsa.code_object_reader_create_from_memory (elf, size, &executable->reader),
                     "read the device image", err)
         && gcn_hsa_ok (gcn_hsa.executable_create_alt (HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                                       &executable->handle),
                        "create an executable", err)
         && gcn_hsa_ok (gcn_hsa.executable_load_agent_code_object (executable->handle, executable->device->agent,
                                                                   executable->reader, NULL, NULL),
                        "load the device image", err)
         && gcn_hsa_ok (gcn_hsa.executable_freeze (executable->handle, NULL), "link the device image", err);
}

/* The heap starts with the number of bytes that follow.  Nothing else in it needs a value.  */
static bool
create_heap (struct gcn_executable *executable, struct gcn_error *err)
{
  const uint64_t size = gcn_options.heap_size;
  struct gcn_error cause;
  executable->heap = gcn_memory_alloc (executable->device, sizeof size + size, "heap", &cause);
  if (!executable->heap)
    return gcn_fail (err, "%s; GCN_HEAP_SIZE sets a smaller heap", cause.message);
  return gcn_copy_now (executable->device, GCN_TO_DEVICE, executable->heap, &size, sizeof size, err);
}

static void
unload_code (struct gcn_executable *executable)
{
  if (executable->handle.handle)
    gcn_hsa.executable_destroy (executable->handle);
  if (executable->reader.handle)
    gcn_hsa.code_object_reader_destroy (executable->reader);
  executable->handle.handle = executable->reader.handle = 0;
}

bool
gcn_executable_load (struct gcn_executable *executable, struct gcn_device *device, const void *elf, size_t size,
                     struct gcn_error *err)
{
  *executable = (struct gcn_executable){ .device = device, .elf = elf, .elf_size = size };
  struct gcn_code_object object;
  if (!gcn_code_object_parse (elf, size, &object))
    return gcn_fail (err, "the program's device image is not a GCN code object; rebuild the program");
  if (!gcn_fit_check (device, &object, err) || !gcn_options_stack_size (&executable->stack_size, err))
    return false;
  executable->retagged = gcn_fit_retag (device, &object);
  const void *code = executable->retagged ? executable->retagged : elf;
  bool loaded = load_code (executable, code, object.size, err);
  if (!loaded && gcn_memory_trim (&device->memory))
    {
      unload_code (executable);
      loaded = load_code (executable, code, object.size, err);
    }
  if (loaded && create_heap (executable, err))
    return true;
  gcn_executable_unload (executable);
  return false;
}

void
gcn_executable_unload (struct gcn_executable *executable)
{
  if (executable->heap)
    gcn_memory_free (&executable->device->memory, executable->heap, NULL);
  unload_code (executable);
  free (executable->retagged);
  executable->heap = executable->retagged = NULL;
}

/* Many symbols may be absent, so a failure to tell must not pass for that.  */
static void
insist (hsa_status_t status)
{
  struct gcn_error err;
  if (gcn_hsa_ok (status, "look into the device image", &err))
    return;
  gcn_report (&err);
  gcn_quit ();
}

static bool
find_symbol (const struct gcn_executable *executable, const char *name, hsa_executable_symbol_t *symbol)
{
  const hsa_status_t status
      = gcn_hsa.executable_get_symbol_by_name (executable->handle, name, &executable->device->agent, symbol);
  if (status != HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
    insist (status);
  return status == HSA_STATUS_SUCCESS;
}

static void
query (hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute, void *value)
{
  insist (gcn_hsa.executable_symbol_get_info (symbol, attribute, value));
}

bool
gcn_executable_kernel (const struct gcn_executable *executable, const char *name, struct gcn_kernel *kernel,
                       struct gcn_error *err)
{
  *kernel = (struct gcn_kernel){ .executable = executable, .name = name };
  const size_t size = strlen (name) + sizeof ".kd";
  char *descriptor = gcn_new (size);
  snprintf (descriptor, size, "%s.kd", name);
  hsa_executable_symbol_t symbol;
  const bool found = find_symbol (executable, descriptor, &symbol);
  free (descriptor);
  if (!found)
    return gcn_fail (err, "the device image has no kernel %s", name);
  query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->object);
  query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel->group_size);
  query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel->private_size);
  query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &kernel->argument_size);
  return true;
}

void *
gcn_executable_variable (const struct gcn_executable *executable, const char *name)
{
  hsa_executable_symbol_t symbol;
  uint64_t address = 0;
  if (find_symbol (executable, name, &symbol))
    query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, &address);
  return (void *)address;
}

uint32_t
gcn_executable_variable_size (const struct gcn_executable *executable, const char *name)
{
  hsa_executable_symbol_t symbol;
  uint32_t size = 0;
  if (find_symbol (executable, name, &symbol))
    query (symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &size);
  return size;
}
