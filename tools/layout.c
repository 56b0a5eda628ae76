#include "tools/layout.h"

#include "common/hsa-library.h"
#include "common/paths.h"
#include "tools/support.h"

#include <dlfcn.h>
#include <err.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *
layout_private_directory (void)
{
  static const char *directory;
  if (directory)
    return directory;
  char beside[PATH_MAX];
  if (gcn_own_directory (beside))
    {
      /* An installation is searched relative to the program, so that it can be staged or moved.  */
      char *marker = text_of ("%s/config.status", beside);
      char *candidate = text_of ("%s/%s", beside, access (marker, F_OK) == 0 ? LT_OBJDIR : PKGLIBDIR_FROM_BINDIR);
      directory = realpath (candidate, NULL);
      free (candidate);
      free (marker);
    }
  if (!directory)
    directory = PKGLIBDIR;
  return directory;
}

char *
layout_library (const char *name)
{
  static const char *const places[] = { "", "../" };
  for (size_t i = 0; i < sizeof places / sizeof *places; i++)
    {
      char *path = text_of ("%s/%s%s", layout_private_directory (), places[i], name);
      if (access (path, F_OK) == 0)
        return path;
      free (path);
    }
  return NULL;
}

char *
layout_require_library (const char *name, const char *purpose)
{
  char *path = layout_library (name);
  if (!path)
    errx (EXIT_TOOL_FAILED, "%s needs %s, which is not in %s; build and install it", purpose, name,
          layout_private_directory ());
  return path;
}

/* A distribution puts it beside libc.  */
char *
layout_stock_plugin_directory (void)
{
  Dl_info libc;
  if (!dladdr ((void *)gnu_get_libc_version, &libc))
    return NULL;
  const int length = (int)(strrchr (libc.dli_fname, '/') - libc.dli_fname);
  char *plugin = text_of ("%.*s/" GCN_PLUGIN_LIBRARY, length, libc.dli_fname);
  if (access (plugin, F_OK) == 0)
    return dirname (plugin);
  free (plugin);
  return NULL;
}
