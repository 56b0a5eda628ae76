#include "common/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A job script saved with CRLF leaves a carriage return in each value.  */
static const char space[] = " \t\r\n";

static bool
is_word (const char *text, const char *word)
{
  text += strspn (text, space);
  const size_t length = strlen (word);
  return strncasecmp (text, word, length) == 0 && text[length + strspn (text + length, space)] == '\0';
}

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
  if (!valid || end[strspn (end, space)] || number < min || number > max)
    return gcn_fail (err, "%s is \"%s\", but must be a whole number from %" PRIu64 " to %" PRIu64 "%s", what, text, min,
                     max, max >= 1 << 20 ? " (K, M or G may follow)" : "");
  *value = number;
  return true;
}

bool
gcn_parse_choice (const char *what, const char *text, const char *const *choices, unsigned *value,
                  struct gcn_error *err)
{
  char list[256] = "";
  for (unsigned i = 0; choices[i]; i++)
    {
      if (is_word (text, choices[i]))
        {
          *value = i;
          return true;
        }
      const size_t used = strlen (list);
      snprintf (list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
  return gcn_fail (err, "%s is \"%s\", but must be one of: %s", what, text, list);
}

const char *
gcn_setting (const char *name)
{
  const char *text = secure_getenv (name);
  return text && *text ? text : NULL;
}

bool
gcn_setting_is (const char *name, const char *word)
{
  const char *text = gcn_setting (name);
  return text && is_word (text, word);
}

bool
gcn_setting_number (const char *name, uint64_t min, uint64_t max, uint64_t *value, struct gcn_error *err)
{
  const char *text = gcn_setting (name);
  return !text || gcn_parse_number (name, text, min, max, value, err);
}

bool
gcn_setting_choice (const char *name, const char *const *choices, unsigned *value, struct gcn_error *err)
{
  const char *text = gcn_setting (name);
  return !text || gcn_parse_choice (name, text, choices, value, err);
}
