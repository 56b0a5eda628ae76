/* The value of a setting: as a number, as a choice, and as each of the software device's lists.  */
#include "common/settings.h"
#include "common/hsa-api.h"
#include "testsuite/fuzz/fuzz.h"

#include <string.h>

/* What an accepted TEXT means, worked out with room to spare.  */
static unsigned __int128
meaning (const char *text)
{
  unsigned __int128 number = 0;
  for (text += strcspn (text, "0123456789"); *text >= '0' && *text <= '9'; text++)
    number = 10 * number + (*text - '0');
  return number << (!*text ? 0 : strchr ("kK", *text) ? 10 : strchr ("mM", *text) ? 20 : strchr ("gG", *text) ? 30 : 0);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char *const lists[] = { "SOFTGCN_ARCH", "ROCR_VISIBLE_DEVICES" };
  static const char *const choices[] = { "interp", "jit", NULL };
  char *text = strndup ((const char *)data, size), *entry;
  struct gcn_error error;
  uint64_t number;
  if (gcn_parse_number ("it", text, 0, UINT64_MAX, &number, &error))
    REQUIRE (number == meaning (text));

  /* setenv would keep every value for ever.  */
  const char *name = lists[size % 2];
  REQUIRE (asprintf (&entry, "%s=%s", name, text) >= 0 && putenv (entry) == 0);
  unsigned choice = 0;
  REQUIRE (!gcn_setting_choice (name, choices, &choice, &error) || !*text || strcasecmp (text, choices[choice]) == 0);
  if (hsa_init () == HSA_STATUS_SUCCESS)
    hsa_shut_down ();
  unsetenv (name);
  free (entry);
  free (text);
  return 0;
}
