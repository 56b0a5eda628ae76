#include "common/check.h"

#include <string.h>

#define MEMORY_CHECKS (GCN_CHECK_BOUNDS | GCN_CHECK_UNINIT | GCN_CHECK_STALE | GCN_CHECK_LEAKS)

static const struct
{
  const char *name;
  unsigned checks;
} names[] = {
  { "bounds", GCN_CHECK_BOUNDS },
  { "uninit", GCN_CHECK_UNINIT },
  { "stale", GCN_CHECK_STALE },
  { "races", GCN_CHECK_RACES },
  { "leaks", GCN_CHECK_LEAKS },
  { "memory", MEMORY_CHECKS },
  { "all", MEMORY_CHECKS | GCN_CHECK_RACES },
};

bool
gcn_parse_checks (const char *what, const char *list, unsigned *checks, struct gcn_error *err)
{
  *checks = 0;
  do
    {
      list += strspn (list, " ");
      const size_t length = strcspn (list, ", ");
      unsigned named = 0;
      for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen (names[i].name) == length && strncasecmp (names[i].name, list, length) == 0)
          named = names[i].checks;
      if (!named)
        return gcn_fail (err,
                         "%s names \"%.*s\", but the checks are bounds, uninit, stale, races, leaks, memory and all",
                         what, (int)length, list);
      *checks |= named;
      list += length + strspn (list + length, ", ");
    }
  while (*list);
  return true;
}

const char *
gcn_check_name (enum gcn_check check)
{
  return names[__builtin_ctz (check)].name;
}
