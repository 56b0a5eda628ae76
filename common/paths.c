#include "common/paths.h"
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool
gcn_own_directory (char directory[PATH_MAX])
{
  Dl_info info;
  struct link_map *map;
  char origin[PATH_MAX], path[2 * PATH_MAX] = "/proc/self/exe";
  if (!dladdr1 ((void *)gcn_own_directory, &info, (void **)&map, RTLD_DL_LINKMAP))
    return false;
  /* The program itself has no name here.  */
  if (map->l_name[0])
    {
      if (dlinfo (map, RTLD_DI_ORIGIN, origin) != 0)
        return false;
      snprintf (path, sizeof path, "%s/%s", origin, basename (map->l_name));
    }
  if (!realpath (path, directory))
    return false;
  *strrchr (directory, '/') = '\0';
  return true;
}

char *
gcn_absolute_path (const char *path)
{
  char *directory = path[0] == '/' ? NULL : get_current_dir_name (), *absolute;
  const int length = asprintf (&absolute, "%s%s%s", directory ?: "", directory ? "/" : "", path);
  free (directory);
  return length < 0 ? NULL : absolute;
}

char *
gcn_tagged_path (const char *path, const char *tag, int number)
{
  const char *name = basename (path), *dot = strrchr (name, '.');
  const int stem = (int)(dot && dot != name ? (size_t)(dot - path) : strlen (path));
  char *tagged;
  return asprintf (&tagged, "%.*s.%s%d%s", stem, path, tag, number, path + stem) < 0 ? NULL : tagged;
}
