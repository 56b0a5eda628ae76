/* source.h - Name the functions and source lines at a GPU's code addresses.  */
#pragma once
#include "device/machine/gpu.h"

struct loaded_code
{
  uint64_t base; /* Where the code object's address 0 was loaded.  */
  const void *elf;
  size_t size;
  void *copy; /* ELF, if the caller is to free it.  Otherwise its bytes last until it is unloaded.  */
};

/* Each front door defines this: the code object that is loaded at ADDRESS.  */
bool door_find_code (uint64_t address, struct loaded_code *code);

struct source_place
{
  const char *function; /* NULL if unknown, as is FILE.  */
  const char *file;
  int line;
  uint64_t offset; /* Within the code object.  */
  bool inlined;
};

typedef void source_visitor (const struct source_place *place, void *data);

/* Visit the place of ADDRESS, then those that it was inlined into: always at least one.  */
void source_visit (uint64_t address, source_visitor *visit, void *data);

/* Fill NAME with that of the kernel whose descriptor is at DESCRIPTOR, or with that address, and return it.  */
#define SOURCE_NAME_SIZE 1024
const char *source_kernel_name (uint64_t descriptor, char name[SOURCE_NAME_SIZE]);
