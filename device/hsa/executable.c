/* executable.c - Code object readers, executables and their symbols, by the current calls and the deprecated ones.  */
#include "device/hsa/loader.h"

#include <stdlib.h>

/* Serves as a code object too, which has its own copy of the bytes.  */
struct reader
{
  struct object object;
  const void *elf;
  size_t size;
};

struct definition
{
  struct definition *next;
  uint64_t address;
  char name[];
};

struct executable
{
  struct object object;
  bool frozen;
  struct module *modules;
  struct definition *definitions;
};

/* Offsets in a kernel descriptor.  */
enum
{
  GROUP_SEGMENT_SIZE = 0,
  PRIVATE_SEGMENT_SIZE = 4,
  KERNARG_SEGMENT_SIZE = 8,
  CODE_PROPERTIES = 56,
  USES_DYNAMIC_STACK = 1 << 11 /* One of those properties.  */
};

static void
destroy_reader (struct object *object)
{
  free (object);
}

static hsa_status_t
create_reader (const void *elf, size_t size, bool copy, uint64_t *handle)
{
  struct reader *reader = malloc (sizeof *reader + (copy ? size : 0));
  if (!reader)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *reader = (struct reader){ .elf = copy ? memcpy (reader + 1, elf, size) : elf, .size = size };
  *handle = (uintptr_t)reader;
  object_add (&reader->object, *handle, destroy_reader);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_code_object_reader_create_from_memory (const void *elf, size_t size, hsa_code_object_reader_t *reader)
{
  REQUIRE (elf && size && reader);
  return create_reader (elf, size, false, &reader->handle);
}

hsa_status_t
hsa_code_object_deserialize (void *elf, size_t size, const char *options, hsa_code_object_t *code_object)
{
  (void)options;
  REQUIRE (elf && size && code_object);
  return create_reader (elf, size, true, &code_object->handle);
}

hsa_status_t
hsa_code_object_reader_destroy (hsa_code_object_reader_t reader)
{
  REQUIRE (true);
  return object_destroy (reader.handle, destroy_reader) ? HSA_STATUS_SUCCESS
                                                        : HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
}

hsa_status_t
hsa_code_object_destroy (hsa_code_object_t code_object)
{
  REQUIRE (true);
  return object_destroy (code_object.handle, destroy_reader) ? HSA_STATUS_SUCCESS
                                                             : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
}

static void
destroy_executable (struct object *object)
{
  struct executable *executable = (struct executable *)object;
  for (struct module *module = executable->modules, *next; module; module = next)
    {
      next = module->next;
      module_unload (module);
    }
  for (struct definition *definition = executable->definitions, *next; definition; definition = next)
    {
      next = definition->next;
      free (definition);
    }
  free (executable);
}

/* Declares EXECUTABLE, for HANDLE.  */
#define REQUIRE_EXECUTABLE(condition)                                                                                  \
  REQUIRE (condition);                                                                                                 \
  struct executable *executable = object_find (handle.handle, destroy_executable);                                     \
  if (!executable)                                                                                                     \
  return HSA_STATUS_ERROR_INVALID_EXECUTABLE

hsa_status_t
hsa_executable_create (hsa_profile_t profile, hsa_executable_state_t state, const char *options,
                       hsa_executable_t *handle)
{
  (void)options;
  REQUIRE (handle && profile <= HSA_PROFILE_FULL);
  struct executable *executable = calloc (1, sizeof *executable);
  if (!executable)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  executable->frozen = state == HSA_EXECUTABLE_STATE_FROZEN;
  handle->handle = (uintptr_t)executable;
  object_add (&executable->object, handle->handle, destroy_executable);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_create_alt (hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding, const char *options,
                           hsa_executable_t *handle)
{
  REQUIRE (rounding <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
  return hsa_executable_create (profile, HSA_EXECUTABLE_STATE_UNFROZEN, options, handle);
}

hsa_status_t
hsa_executable_destroy (hsa_executable_t handle)
{
  REQUIRE (true);
  return object_destroy (handle.handle, destroy_executable) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
}

static uint64_t
resolve (const char *name, void *executable)
{
  const struct definition *definition = ((struct executable *)executable)->definitions;
  while (definition && strcmp (definition->name, name) != 0)
    definition = definition->next;
  return definition ? definition->address : 0;
}

hsa_status_t
hsa_executable_global_variable_define (hsa_executable_t handle, const char *name, void *address)
{
  REQUIRE_EXECUTABLE (name && address);
  if (executable->frozen)
    return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  if (resolve (name, executable))
    return HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
  const size_t size = strlen (name) + 1;
  struct definition *definition = malloc (sizeof *definition + size);
  if (!definition)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *definition = (struct definition){ executable->definitions, (uintptr_t)address };
  memcpy (definition->name, name, size);
  executable->definitions = definition;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_load_agent_code_object (hsa_executable_t handle, hsa_agent_t agent,
                                       hsa_code_object_reader_t reader_handle, const char *options,
                                       hsa_loaded_code_object_t *loaded)
{
  (void)options;
  REQUIRE_EXECUTABLE (true);
  struct gpu *gpu;
  const struct reader *reader = object_find (reader_handle.handle, destroy_reader);
  if (!agent_lookup (agent, &gpu) || !gpu)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  if (!reader)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
  if (executable->frozen)
    return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  struct module *module;
  const hsa_status_t status = module_load (gpu, reader->elf, reader->size, resolve, executable, &module);
  if (status != HSA_STATUS_SUCCESS)
    return status;
  module->next = executable->modules;
  executable->modules = module;
  if (loaded)
    loaded->handle = (uintptr_t)module;
  return status;
}

hsa_status_t
hsa_executable_load_code_object (hsa_executable_t handle, hsa_agent_t agent, hsa_code_object_t code_object,
                                 const char *options)
{
  return hsa_executable_load_agent_code_object (handle, agent, (hsa_code_object_reader_t){ code_object.handle },
                                                options, NULL);
}

hsa_status_t
hsa_executable_freeze (hsa_executable_t handle, const char *options)
{
  (void)options;
  REQUIRE_EXECUTABLE (true);
  if (executable->frozen)
    return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  executable->frozen = true;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_get_symbol_by_name (hsa_executable_t handle, const char *name, const hsa_agent_t *agent,
                                   hsa_executable_symbol_t *found)
{
  REQUIRE_EXECUTABLE (name && found);
  for (const struct module *module = executable->modules; agent && module; module = module->next)
    {
      const struct symbol *symbol
          = agent_of (module->gpu).handle == agent->handle ? module_symbol (module, name) : NULL;
      if (symbol)
        {
          found->handle = (uintptr_t)symbol;
          return HSA_STATUS_SUCCESS;
        }
    }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t
hsa_executable_get_symbol (hsa_executable_t handle, const char *module_name, const char *name, hsa_agent_t agent,
                           int32_t call_convention, hsa_executable_symbol_t *found)
{
  (void)call_convention;
  return module_name && *module_name ? HSA_STATUS_ERROR_INVALID_SYMBOL_NAME
                                     : hsa_executable_get_symbol_by_name (handle, name, &agent, found);
}

hsa_status_t
hsa_executable_iterate_symbols (hsa_executable_t handle,
                                hsa_status_t (*callback) (hsa_executable_t, hsa_executable_symbol_t, void *),
                                void *data)
{
  REQUIRE_EXECUTABLE (callback);
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (const struct module *module = executable->modules; module; module = module->next)
    for (size_t i = 0; status == HSA_STATUS_SUCCESS && i < module->symbol_count; i++)
      status = callback (handle, (hsa_executable_symbol_t){ (uintptr_t)&module->symbols[i] }, data);
  return status;
}

struct agent_filter
{
  hsa_agent_t agent;
  hsa_status_t (*callback) (hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t, void *);
  void *data;
};

static hsa_status_t
filter_by_agent (hsa_executable_t executable, hsa_executable_symbol_t handle, void *data)
{
  const struct agent_filter *filter = data;
  const struct symbol *symbol = as_pointer (handle.handle);
  return agent_of (symbol->gpu).handle == filter->agent.handle
             ? filter->callback (executable, filter->agent, handle, filter->data)
             : HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_iterate_agent_symbols (hsa_executable_t handle, hsa_agent_t agent,
                                      hsa_status_t (*callback) (hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t,
                                                                void *),
                                      void *data)
{
  REQUIRE (callback);
  return hsa_executable_iterate_symbols (handle, filter_by_agent, &(struct agent_filter){ agent, callback, data });
}

static uint32_t
descriptor_field (const struct symbol *kernel, size_t offset)
{
  uint32_t field;
  memcpy (&field, kernel->descriptor + offset, sizeof field);
  return field;
}

static hsa_status_t
kernel_info (const struct symbol *kernel, hsa_executable_symbol_info_t attribute, void *value)
{
  switch (attribute)
    {
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, uint64_t, kernel->address);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, uint32_t,
              descriptor_field (kernel, GROUP_SEGMENT_SIZE));
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, uint32_t,
              descriptor_field (kernel, PRIVATE_SEGMENT_SIZE));
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, uint32_t,
              descriptor_field (kernel, KERNARG_SEGMENT_SIZE));
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT, uint32_t, 16);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK, bool,
              descriptor_field (kernel, CODE_PROPERTIES) & USES_DYNAMIC_STACK);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t
hsa_executable_symbol_get_info (hsa_executable_symbol_t handle, hsa_executable_symbol_info_t attribute, void *value)
{
  REQUIRE (value);
  const struct symbol *symbol = as_pointer (handle.handle);
  if (!symbol)
    return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
  const size_t length = strlen (symbol->name);
  switch (attribute)
    {
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: /* It has no terminator.  */
      memcpy (value, symbol->name, length);
      return HSA_STATUS_SUCCESS;
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, uint32_t, (uint32_t)length);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_TYPE, hsa_symbol_kind_t,
              symbol->descriptor ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_AGENT, uint64_t, agent_of (symbol->gpu).handle);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE, hsa_symbol_linkage_t, HSA_SYMBOL_LINKAGE_PROGRAM);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION, bool, true);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, uint64_t, symbol->address);
      ANSWER (HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, uint32_t, (uint32_t)symbol->size);
    default:
      return symbol->descriptor ? kernel_info (symbol, attribute, value) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
