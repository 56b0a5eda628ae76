/* arch.h - The table of AMD GPU processors.  */
#pragma once
#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* Processors of one generation share an instruction encoding.  */
enum gcn_generation
{
  GCN_GFX8,
  GCN_GFX9,
  GCN_GFX10,
  GCN_GFX11
};

struct gcn_arch
{
  const char *name;      /* As HSA and LLVM spell it: "gfx803".  */
  const char *gcc_march; /* As GCC's -march spells it: "fiji".  */
  uint8_t elf_machine;   /* The low byte of a code object's e_flags.  */
  enum gcn_generation generation;
  uint16_t vgprs_per_simd; /* Per lane; it limits the waves of a workgroup.  */
  const char *family; /* LLVM's generic target whose code it runs, or NULL.  A generic target is its own family.  */
  const char *base;   /* The processor of that family whose code it runs too, or NULL.  */
  bool integrated;    /* Part of a CPU, and so slower than any card beside it.  */
};

extern const struct gcn_arch gcn_archs[];
extern const size_t gcn_arch_count;

/* Both return NULL for an unknown processor.  NAME may have either spelling.  */
const struct gcn_arch *gcn_arch_by_name (const char *name);
const struct gcn_arch *gcn_arch_by_elf_flags (uint32_t e_flags);

/* A generic target names code only: no device is one.  */
bool gcn_arch_is_generic (const struct gcn_arch *arch);

/* Whether a DEVICE runs code built for CODE.  If they differ, the plugin retags the code, as a runtime may refuse it.
 */
bool gcn_arch_runs (const struct gcn_arch *device, const struct gcn_arch *code);
/* The same, naming both processors and the flag to rebuild with.  */
bool gcn_arch_check (const struct gcn_arch *device, const struct gcn_arch *code, struct gcn_error *err);
