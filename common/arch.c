#include "common/arch.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define XNACK GCN_MODE_XNACK
#define BOTH (GCN_MODE_XNACK | GCN_MODE_SRAMECC)

/* clang-format off */
const struct gcn_arch gcn_archs[] = {
  { "gfx803",          "fiji",            0x2a, GCN_GFX8,  256, 0,     NULL,              NULL,      false },
  { "gfx900",          "gfx900",          0x2c, GCN_GFX9,  256, XNACK, "gfx9-generic",    NULL,      false },
  { "gfx902",          "gfx902",          0x2d, GCN_GFX9,  256, XNACK, "gfx9-generic",    "gfx900",  true },
  { "gfx904",          "gfx904",          0x2e, GCN_GFX9,  256, XNACK, "gfx9-generic",    NULL,      false },
  { "gfx906",          "gfx906",          0x2f, GCN_GFX9,  256, BOTH,  "gfx9-generic",    NULL,      false },
  { "gfx908",          "gfx908",          0x30, GCN_GFX9,  256, BOTH,  NULL,              NULL,      false },
  { "gfx909",          "gfx909",          0x31, GCN_GFX9,  256, XNACK, "gfx9-generic",    "gfx900",  true },
  { "gfx90a",          "gfx90a",          0x3f, GCN_GFX9,  512, BOTH,  NULL,              NULL,      false },
  { "gfx90c",          "gfx90c",          0x32, GCN_GFX9,  256, XNACK, "gfx9-generic",    "gfx900",  true },
  { "gfx940",          "gfx940",          0x40, GCN_GFX9,  512, BOTH,  NULL,              NULL,      false },
  { "gfx942",          "gfx942",          0x4c, GCN_GFX9,  512, BOTH,  "gfx9-4-generic",  NULL,      false },
  { "gfx950",          "gfx950",          0x4f, GCN_GFX9,  512, BOTH,  "gfx9-4-generic",  NULL,      false },
  { "gfx1010",         "gfx1010",         0x33, GCN_GFX10, 512, XNACK, NULL,              NULL,      false },
  { "gfx1030",         "gfx1030",         0x36, GCN_GFX10, 512, 0,     "gfx10-3-generic", NULL,      false },
  { "gfx1031",         "gfx1031",         0x37, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", false },
  { "gfx1032",         "gfx1032",         0x38, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", false },
  { "gfx1033",         "gfx1033",         0x39, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", true },
  { "gfx1034",         "gfx1034",         0x3e, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", false },
  { "gfx1035",         "gfx1035",         0x3d, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", true },
  { "gfx1036",         "gfx1036",         0x45, GCN_GFX10, 512, 0,     "gfx10-3-generic", "gfx1030", true },
  { "gfx1100",         "gfx1100",         0x41, GCN_GFX11, 768, 0,     "gfx11-generic",   NULL,      false },
  { "gfx1101",         "gfx1101",         0x46, GCN_GFX11, 768, 0,     "gfx11-generic",   NULL,      false },
  { "gfx1102",         "gfx1102",         0x47, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      false },
  { "gfx1103",         "gfx1103",         0x44, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      true },
  { "gfx1150",         "gfx1150",         0x43, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      true },
  { "gfx1151",         "gfx1151",         0x4a, GCN_GFX11, 768, 0,     "gfx11-generic",   NULL,      true },
  { "gfx1152",         "gfx1152",         0x55, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      true },
  { "gfx1153",         "gfx1153",         0x58, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      true },
  { "gfx9-generic",    "gfx9-generic",    0x51, GCN_GFX9,  256, XNACK, "gfx9-generic",    NULL,      false },
  { "gfx9-4-generic",  "gfx9-4-generic",  0x5f, GCN_GFX9,  512, BOTH,  "gfx9-4-generic",  NULL,      false },
  { "gfx10-3-generic", "gfx10-3-generic", 0x53, GCN_GFX10, 512, 0,     "gfx10-3-generic", NULL,      false },
  { "gfx11-generic",   "gfx11-generic",   0x54, GCN_GFX11, 512, 0,     "gfx11-generic",   NULL,      false },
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
gcn_arch_parse (const char *what, const char *name, struct gcn_error *err)
{
  const struct gcn_arch *arch = gcn_arch_by_name (name);
  if (arch)
    return arch;
  char known[sizeof err->message];
  size_t used = 0;
  for (size_t i = 0; i < gcn_arch_count && used < sizeof known; i++)
    used += (size_t)snprintf (known + used, sizeof known - used, " %s", gcn_archs[i].name);
  gcn_fail (err, "%s is \"%s\", but must be one of:%s", what, name, known);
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

/* A wave gets its registers in units of a 64th of the SIMD's.  */
uint32_t
gcn_arch_waves_per_simd (const struct gcn_arch *arch, uint32_t vgprs)
{
  return arch->vgprs_per_simd / roundup (MAX (vgprs, 1), arch->vgprs_per_simd / 64U);
}

static bool
is_named (const struct gcn_arch *arch, const char *name)
{
  return name && strcmp (arch->name, name) == 0;
}

bool
gcn_arch_is_generic (const struct gcn_arch *arch)
{
  return is_named (arch, arch->family);
}

bool
gcn_arch_runs (const struct gcn_arch *device, const struct gcn_arch *code)
{
  return device == code || is_named (code, device->family) || is_named (code, device->base);
}

bool
gcn_arch_check (const struct gcn_arch *device, const struct gcn_arch *code, struct gcn_error *err)
{
  return gcn_arch_runs (device, code)
         || gcn_fail (err, "the program holds %s code, but the device is %s; rebuild with -foffload-options=-march=%s",
                      code->name, device->name, device->gcc_march);
}
