/* json-text.h - Users' text as a JSON string.  JSON holds only Unicode, and a file's name may be any bytes.  */
#pragma once
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Text that is not UTF-8 gets "?" for each byte outside ASCII.  NULL gives null.  */
static inline json_t *
gcn_json_text (const char *text)
{
  if (!text)
    return json_null ();
  json_t *string = json_string (text);
  char *ascii = string ? NULL : strdup (text);
  for (char *c = ascii; c && *c; c++)
    if ((unsigned char)*c > 0x7f)
      *c = '?';
  string = string ?: json_string (ascii);
  free (ascii);
  return string;
}
