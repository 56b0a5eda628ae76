#include "common/arch.h"

#include <string.h>

/* clang-format off */
const struct gcn_arch gcn_archs[] = {
  { "gfx803",  "fiji",    0x2a, GCN_GFX8,  256 },
  { "gfx900",  "gfx900",  0x2c, GCN_GFX9,  256 },
  { "gfx906",  "gfx906",  0x2f, GCN_GFX9,  256 },
  { "gfx908",  "gfx908",  0x30, GCN_GFX9,  256 },
  { "gfx90a",  "gfx90a",  0x3f, GCN_GFX9,  512 },
  { "gfx90c",  "gfx90c",  0x32, GCN_GFX9,  256 },
  { "gfx1030", "gfx1030", 0x36, GCN_GFX10, 512 },
  { "gfx1036", "gfx1036", 0x45, GCN_GFX10, 512 },
  { "gfx1100", "gfx1100", 0x41, GCN_GFX11, 1536 },
  { "gfx1103", "gfx1103", 0x44, GCN_GFX11, 1536 },
};
/* clang-format on */
const size_t gcn_arch_count = sizeof gcn_archs / sizeof *gcn_archs;

const struct gcn_arch *
gcn_arch_by_name (const char *name)
{
  for (size_t i = 0; i < gcn_arch_count; i++)
    if (strcmp (name, gcn_archs[i].name) == 0 || strcmp (name, gcn_archs[i].gcc_march) == 0)
      return &gcn_archs[i];
  return NULL;
}

const struct gcn_arch *
gcn_arch_by_elf_flags (uint32_t e_flags)
{
  for (size_t i = 0; i < gcn_arch_count; i++)
    if (gcn_archs[i].elf_machine == (e_flags & 0xff))
      return &gcn_archs[i];
  return NULL;
}

bool
gcn_arch_runs (const struct gcn_arch *device, const struct gcn_arch *code)
{
  return device == code;
}

bool
gcn_arch_check (const struct gcn_arch *device, const struct gcn_arch *code, struct gcn_error *err)
{
  return gcn_arch_runs (device, code)
         || gcn_fail (err, "the program holds %s code, but the device is %s; rebuild with -foffload-options=-march=%s",
                      code->name, device->name, device->gcc_march);
}
