/* Preloaded, this poses as a machine whose /dev/kfd is as MOCK_KFD says (absent, forbidden or usable), and which has no
   HSA library outside MOCK_ROOT, the directory that stands for its "/opt".  */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__ (name) *)dlsym (RTLD_NEXT, #name))

static const char *
move (const char *path)
{
  static char moved[4096];
  if (path && strcmp (path, "libhsa-runtime64.so.1") == 0)
    return "libhsa-runtime64.so.1-absent";
  if (!path || strncmp (path, "/opt/", 5) != 0)
    return path;
  snprintf (moved, sizeof moved, "%s%s", getenv ("MOCK_ROOT"), path + 4);
  return moved;
}

int
access (const char *path, int mode)
{
  if (strcmp (path, "/dev/kfd") != 0)
    return NEXT (access) (move (path), mode);
  errno = strcmp (getenv ("MOCK_KFD"), "absent") == 0 ? ENOENT : EACCES;
  return strcmp (getenv ("MOCK_KFD"), "usable") == 0 ? 0 : -1;
}

void *
dlopen (const char *path, int flags)
{
  return NEXT (dlopen) (move (path), flags);
}

int
glob (const char *pattern, int flags, int (*on_error) (const char *, int), glob_t *found)
{
  return NEXT (glob) (move (pattern), flags, on_error, found);
}
