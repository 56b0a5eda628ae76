/* loader.h - Put a code object into a GPU's memory.  A loaded one never changes, so threads may share it.  */
#pragma once
#include "device/hsa/door.h"
#include "device/machine/source.h"

struct symbol
{
  const char *name;
  struct gpu *gpu;
  uint64_t address, size;
  const uint8_t *descriptor; /* Of a kernel, as the host sees it; NULL for a variable.  */
};

struct module
{
  struct gpu *gpu;
  struct loaded_code code; /* With a copy of the ELF file, for names and fault reports.  */
  uint64_t loaded_size;
  struct symbol *symbols; /* Sorted by name.  */
  size_t symbol_count;
  struct module *next; /* The executable's.  */
  LIST_ENTRY (module) link;
};

/* The address of a symbol that the code object leaves undefined, or 0.  */
typedef uint64_t symbol_resolver (const char *name, void *data);

hsa_status_t module_load (struct gpu *gpu, const void *elf, size_t size, symbol_resolver *resolve, void *data,
                          struct module **loaded);
void module_unload (struct module *module);
struct symbol *module_symbol (const struct module *module, const char *name);
