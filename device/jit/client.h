/* client.h - Turn regions into host code, from the disk cache or the compiler.

   LLVM runs in a process of its own, started on first need.  Inside the user's program it would clash with any other
   LLVM there, could not be loaded while a library's constructor offloads, and would be torn down by exit in the middle
   of a compilation.  */
#pragma once
#include "common/error.h"
#include "device/ir/region.h"

struct jit_client;

struct jit_code
{
  void *entry; /* An ir_native, or a struct ir_nest.  */
  void *memory;
  size_t size;
};

/* Whether this build and this processor can compile.  */
bool jit_available (void);

struct jit_client *jit_client_create (struct gcn_error *err);
void jit_client_destroy (struct jit_client *client);

/* Make the present and all later compilations fail at once.  The one function that any thread may call.  */
void jit_client_interrupt (struct jit_client *client);

bool jit_compile (struct jit_client *client, const struct ir_region *region, struct jit_code *code,
                  struct gcn_error *err);
void jit_code_free (const struct jit_code *code);
