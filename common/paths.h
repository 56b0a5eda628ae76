/* paths.h - Where this code is installed, and where its output files go.  */
#pragma once
#include <limits.h>
#include <stdbool.h>

/* The directory that the calling library or program really is in, even if it was reached through a link or a relative
   path.  Takes the dynamic loader's lock.  */
bool gcn_own_directory (char directory[PATH_MAX]);

/* These return text to be freed, or NULL if memory ran out.  */

/* PATH as it is meant now, for a program may change its directory.  */
char *gcn_absolute_path (const char *path);
/* Turn "run.json" into "run.rank3.json".  */
char *gcn_tagged_path (const char *path, const char *tag, int number);
