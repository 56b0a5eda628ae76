/* room.h - Whether something can fit in memory.  Linux grants more than it has, and kills the process later.  */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Lower BYTES to the limits of the process's control group and those above it, which Slurm and containers set.  */
static inline double
within_control_group (double bytes)
{
  char line[1024], path[sizeof line + 32];
  FILE *file = fopen ("/proc/self/cgroup", "re");
  bool has_group = false;
  while (file && !has_group && fgets (line, sizeof line, file))
    has_group = strncmp (line, "0::/", 4) == 0;
  if (file)
    fclose (file);
  for (char *end = has_group ? strchr (line, '\n') : NULL; end; end = strrchr (line, '/'))
    {
      char limit[32];
      *end = '\0';
      snprintf (path, sizeof path, "/sys/fs/cgroup%s/memory.max", line + 3);
      if (!(file = fopen (path, "re")))
        continue;
      const double most = fgets (limit, sizeof limit, file) ? strtod (limit, NULL) : 0;
      bytes = most > 0 && most < bytes ? most : bytes;
      fclose (file);
    }
  return bytes;
}

static inline bool
fits_in_memory (double bytes)
{
  static _Thread_local double most;
  if (most == 0)
    most = within_control_group ((double)sysconf (_SC_PHYS_PAGES) * (double)sysconf (_SC_PAGESIZE));
  return bytes < most;
}
