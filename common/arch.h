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

/* What a processor can have on or off, and code may depend on.  */
enum gcn_mode
{
  GCN_MODE_XNACK = 1,
  GCN_MODE_SRAMECC = 2
};

struct gcn_arch
{
  const char *name;      /* As HSA and LLVM spell it: "gfx803".  */
  const char *gcc_march; /* As GCC's -march spells it: "fiji".  */
  uint8_t elf_machine;   /* The low byte of a code object's e_flags.  */
  enum gcn_generation generation;
  uint16_t vgprs_per_simd; /* Per lane, for waves of 64 lanes.  */
  uint8_t modes;           /* Of enum gcn_mode.  */
  const char *family; /* LLVM's generic target whose code it runs, or NULL.  A generic target is its own family.  */
  const char *base;   /* The processor of that family whose code it runs too, or NULL.  */
  bool integrated;    /* Part of a CPU, and so slower than any card beside it.  */
};

extern const struct gcn_arch gcn_archs[];
extern const size_t gcn_arch_count;

/* Both return NULL for an unknown processor.  NAME may have either spelling.  */
const struct gcn_arch *gcn_arch_by_name (const char *name);
const struct gcn_arch *gcn_arch_by_elf_flags (uint32_t e_flags);

/* The same for a NAME that the user gave in WHAT, an option or a setting.  The error lists the names.  */
const struct gcn_arch *gcn_arch_parse (const char *what, const char *name, struct gcn_error *err);

/* How many waves of VGPRS vector registers each fit in a SIMD's registers.  */
uint32_t gcn_arch_waves_per_simd (const struct gcn_arch *arch, uint32_t vgprs);

/* A generic target names code only: no device is one.  */
bool gcn_arch_is_generic (const struct gcn_arch *arch);

/* Whether a DEVICE runs code built for CODE.  If they differ, a runtime may refuse it until it is retagged.  */
bool gcn_arch_runs (const struct gcn_arch *device, const struct gcn_arch *code);
/* The same, naming both processors and the flag to rebuild with.  */
bool gcn_arch_check (const struct gcn_arch *device, const struct gcn_arch *code, struct gcn_error *err);
