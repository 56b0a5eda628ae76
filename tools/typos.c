#include "tools/typos.h"

#include <ctype.h>
#include <err.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum
{
  LONGEST_NAME = 64,
  MOST_SLIPS = 2
};

static const char *const settings[] = {
#include "tools/setting-names.inc"
};

/* Levenshtein's distance, ignoring the case of NAME.  */
static size_t
distance (const char *name, size_t length, const char *setting)
{
  size_t row[LONGEST_NAME + 1];
  for (size_t i = 0; i <= length; i++)
    row[i] = i;
  for (; *setting; setting++)
    {
      size_t diagonal = row[0]++;
      for (size_t i = 1; i <= length; i++)
        {
          const size_t replaced = diagonal + (toupper ((unsigned char)name[i - 1]) != *setting);
          diagonal = row[i];
          row[i] = MIN (replaced, MIN (row[i], row[i - 1]) + 1);
        }
    }
  return row[length];
}

/* Other software has variables that start with GCN_ too, so only near misses count.  */
static void
check (const char *name, size_t length)
{
  const char *nearest = NULL;
  size_t least = MOST_SLIPS + 1;
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    {
      if (strlen (settings[i]) == length && memcmp (name, settings[i], length) == 0)
        return;
      /* The two prefixes are easily mixed up.  */
      const size_t skip = strncmp (settings[i], "SOFT", 4) == 0 && strncasecmp (name, "SOFT", 4) != 0 ? 4 : 0;
      const size_t slips = distance (name, length, settings[i] + skip);
      if (slips < least && (!skip || slips == 0))
        {
          least = slips;
          nearest = settings[i];
        }
    }
  if (nearest)
    warnx ("warning: %.*s is not a setting; did you mean %s?", (int)length, name, nearest);
}

void
warn_of_typos (void)
{
  for (char **variable = environ; *variable; variable++)
    {
      const size_t length = strcspn (*variable, "=");
      if (length <= LONGEST_NAME && (strncasecmp (*variable, "GCN", 3) == 0 || strncasecmp (*variable, "SOFT", 4) == 0))
        check (*variable, length);
    }
}
