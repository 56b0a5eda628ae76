#include "common/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool
gcn_parse_number (const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *value,
                  struct gcn_error *err)
{
  static const char suffixes[] = "KMG";
  char *end;
  errno = 0;
  uint64_t number = strtoull (text, &end, 10);
  bool valid = end != text && errno == 0 && !strchr (text, '-');
  const char *suffix = *end ? strchr (suffixes, toupper ((unsigned char)*end)) : NULL;
  if (suffix)
    {
      valid &= !__builtin_mul_overflow (number, UINT64_C (1024) << (10 * (suffix - suffixes)), &number);
      end++;
    }
  if (!valid || end[strspn (end, " \t\r")] || number < min || number > max)
    return gcn_fail (err, "%s is \"%s\", but must be a whole number from %" PRIu64 " to %" PRIu64 "%s", what, text, min,
                     max, max >= 1 << 20 ? " (K, M or G may follow)" : "");
  *value = number;
  return true;
}

bool
gcn_setting_number (const char *name, uint64_t min, uint64_t max, uint64_t *value, struct gcn_error *err)
{
  const char *text = secure_getenv (name);
  return !text || !*text || gcn_parse_number (name, text, min, max, value, err);
}

bool
gcn_setting_choice (const char *name, const char *const *choices, unsigned *value, struct gcn_error *err)
{
  const char *text = secure_getenv (name);
  if (!text || !*text)
    return true;
  char list[256] = "";
  for (unsigned i = 0; choices[i]; i++)
    {
      if (strcasecmp (text, choices[i]) == 0)
        {
          *value = i;
          return true;
        }
      const size_t used = strlen (list);
      snprintf (list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
  return gcn_fail (err, "%s is \"%s\", but must be one of: %s", name, text, list);
}
