/* print-archs.c - Print the table of processors for processors.exp, a Tcl dictionary a line.  The arguments are numbers
   of vector registers, for which "waves" tells how many waves fit in a SIMD.  */
#include "common/arch.h"

#include <stdio.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  for (const struct gcn_arch *arch = gcn_archs; arch < gcn_archs + gcn_arch_count; arch++)
    {
      printf ("name %s machine %u xnack %d sramecc %d waves {", arch->name, arch->elf_machine,
              !!(arch->modes & GCN_MODE_XNACK), !!(arch->modes & GCN_MODE_SRAMECC));
      for (int i = 1; i < argc; i++)
        printf (" %u", gcn_arch_waves_per_simd (arch, (uint32_t)strtoul (argv[i], NULL, 10)));
      printf ("} devices {");
      for (const struct gcn_arch *device = gcn_archs; device < gcn_archs + gcn_arch_count; device++)
        if (!gcn_arch_is_generic (device) && gcn_arch_runs (device, arch))
          printf (" %s", device->name);
      printf ("}\n");
    }
}
