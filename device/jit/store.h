/* store.h - The disk cache of compiled code, under XDG_CACHE_HOME.

   A file is named by a hash of the region, the host's processor and the compiler's build, and holds a hash of its own
   contents.  So runs may share it, and whatever goes wrong with it only costs a compilation.  */
#pragma once
#include "common/error.h"
#include "device/ir/region.h"

struct jit_store
{
  char *directory; /* NULL if there is no cache.  */
  uint64_t seed;
  uint64_t limit;
};

/* Reads SOFTGCN_CACHE_SIZE, and fails if that is mistyped.  Touches no file.  */
bool jit_store_init (struct jit_store *store, struct gcn_error *err);
void jit_store_free (struct jit_store *store);

/* Call once, before the rest.  COMPILER is the path of the program that makes the code, with OPTIONS.  */
void jit_store_open (struct jit_store *store, const char *compiler, uint32_t options);

/* Returns *SIZE bytes from malloc, or NULL.  */
uint8_t *jit_store_load (const struct jit_store *store, const struct ir_region *region, uint32_t *size);
void jit_store_save (const struct jit_store *store, const struct ir_region *region, const uint8_t *code, uint32_t size);
