/* place.c - Find the line of the user's program that an instruction serves.  */
#include "device/check/watch.h"
#include "device/machine/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum
{
  REMEMBERED = 4096
};

static bool
is_library_function (const char *name)
{
  static const char *const prefixes[]
      = { "__", "gomp_", "GOMP_", "GOACC_", "_gfortran", "memcpy", "memmove", "memset", "memcmp", "strlen" };
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp (name, prefixes[i], strlen (prefixes[i])) == 0)
      return !strstr (name, "_MOD_");
  return false;
}

static void
note_library (const struct source_place *place, void *data)
{
  *(bool *)data
      = (place->function && is_library_function (place->function)) || (place->file && strstr (place->file, "newlib/"));
}

/* Reading debug information is slow, so the answer is kept in the lowest bit of the address.  */
static bool
in_library (uint64_t code)
{
  static _Atomic uint64_t answers[REMEMBERED];
  _Atomic uint64_t *answer = &answers[code / 4 % REMEMBERED];
  const uint64_t known = atomic_load_explicit (answer, memory_order_relaxed);
  bool library = known % 2;
  if (known - library != code)
    {
      source_visit (code, note_library, &library);
      atomic_store_explicit (answer, code + library, memory_order_relaxed);
    }
  return library;
}

uint64_t
place_in_user_code (const struct wave *wave, uint64_t code)
{
  uint32_t depth = wave->port.call_depth <= IR_MAX_CALLS ? wave->port.call_depth : IR_MAX_CALLS + 1;
  while (depth > 0 && in_library (code))
    code = wave->port.calls[--depth] - 4;
  return code;
}

struct description
{
  char *text;
  size_t size;
};

static void
describe_innermost (const struct source_place *place, void *data)
{
  const struct description *out = data;
  if (!*out->text && place->file && place->line)
    snprintf (out->text, out->size, "%s:%d", place->file, place->line);
  else if (!*out->text && !place->inlined)
    snprintf (out->text, out->size, "%s@%#" PRIx64, place->function ?: "??", place->offset);
}

void
place_describe (uint64_t code, char *text, size_t size)
{
  *text = '\0';
  source_visit (code, describe_innermost, &(struct description){ text, size });
}
