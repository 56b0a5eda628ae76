#include "common/libgomp-file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether TEXT is a list of plugin names, such as "nvptx,gcn", that has "gcn" in it.  */
static bool
lists_gcn (char *text)
{
  if (text[strspn (text, "abcdefghijklmnopqrstuvwxyz,")])
    return false;
  for (const char *name; (name = strsep (&text, ","));)
    if (strcmp (name, "gcn") == 0)
      return true;
  return false;
}

/* No routine tells which plugins a libgomp was configured for, but it then holds their list, and the start of their
   file names.  One without the list may still hold "gcn", as the name of a device type.  */
bool
gcn_libgomp_check (const char *path, struct gcn_error *err)
{
  FILE *file = fopen (path, "re");
  if (!file)
    return gcn_fail (err, "cannot read %s: %s", path, strerror (errno));
  bool loads_plugins = false, knows_gcn = false;
  char *text = NULL;
  size_t capacity = 0;
  while (!(loads_plugins && knows_gcn) && getdelim (&text, &capacity, '\0', file) > 0)
    {
      loads_plugins |= strstr (text, "libgomp-plugin-") || strstr (text, "GOMP_OFFLOAD_version");
      knows_gcn |= lists_gcn (text);
    }
  free (text);
  fclose (file);
  return (loads_plugins && knows_gcn)
         || gcn_fail (err,
                      "%s was built without GCN support, as conda's is; make the program load the system's libgomp, "
                      "by taking that directory off LD_LIBRARY_PATH or with LD_PRELOAD",
                      path);
}
