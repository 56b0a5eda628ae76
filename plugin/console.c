#include "plugin/console.h"

#include "plugin/fortran.h"
#include "plugin/report.h"
#include "plugin/runtime.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

_Static_assert (sizeof (struct gcn_console) == 270352, "the layout is fixed by GCC's device libraries");

enum slot_type
{
  SLOT_INTEGER,
  SLOT_REAL,
  SLOT_STRING,
  SLOT_RAW, /* Part of what one call of "write" was given.  */
  SLOT_REQUEST
};

#define RAW_BYTES (2 * (size_t)GCN_CONSOLE_TEXT)
#define HEAP_ADVICE "the device's heap is exhausted"

/* What the device's libraries print when memory runs out.  They do not say what to do about it.  */
static const struct
{
  const char *symptom, *cause;
} shortages[] = {
  { "GCN team arena exhausted",
    "a team has used up its arena, which GCN_TEAM_ARENA_SIZE raises for code from GCC 13 or later, and goes on more "
    "slowly with the heap" },
  { "Out of memory allocating", HEAP_ADVICE },
  { "Error allocating", HEAP_ADVICE },
  { "Memory allocation fail", HEAP_ADVICE },
  { "Allocation would exceed memory limit", HEAP_ADVICE },
};

static void
explain_shortage (const struct gcn_console_slot *slot)
{
  static atomic_bool explained[sizeof shortages / sizeof *shortages];
  const size_t length = strnlen (slot->label, sizeof slot->label);
  for (size_t i = 0; i < sizeof shortages / sizeof *shortages; i++)
    if (memmem (slot->label, length, shortages[i].symptom, strlen (shortages[i].symptom))
        && !atomic_exchange (&explained[i], true))
      {
        fflush (stdout);
        gcn_say ("%s; the heap has %" PRIu64 " bytes, and GCN_HEAP_SIZE raises that", shortages[i].cause,
                 gcn_options.heap_size);
      }
}

static void
print_slot (const struct gcn_console_slot *slot)
{
  explain_shortage (slot);
  fwrite (slot->label, 1, strnlen (slot->label, sizeof slot->label), stdout);
  if (slot->type == SLOT_INTEGER)
    printf ("%" PRId64, slot->integer);
  else if (slot->type == SLOT_REAL)
    printf ("%f", slot->real);
  else
    fwrite (slot->text, 1, strnlen (slot->text, sizeof slot->text), stdout);
  if (slot->type != SLOT_RAW)
    putchar ('\n');
}

static struct gcn_console_slot *
slot_at (struct gcn_console *console, uint32_t index)
{
  return &console->slots[index % GCN_CONSOLE_SLOTS];
}

static bool
is_written (const struct gcn_console_slot *slot)
{
  return __atomic_load_n (&slot->written, __ATOMIC_ACQUIRE) != 0;
}

static size_t
raw_length (const struct gcn_console_slot *slot)
{
  if (slot->type != SLOT_RAW)
    return 0;
  const size_t label = strnlen (slot->label, sizeof slot->label);
  return label < sizeof slot->label ? label : label + strnlen (slot->text, sizeof slot->text);
}

static bool
request_follows (struct gcn_console *console, uint32_t first, uint32_t count)
{
  for (uint32_t i = 0; i < count; i++)
    if (is_written (slot_at (console, first + i)) && slot_at (console, first + i)->type == SLOT_REQUEST)
      return true;
  return false;
}

/* How many of the CLAIMED slots from FIRST can go now.  A write that spans slots stays whole, if the ring can hold it.

   For a write that ends one byte short of a full slot, newlib claims one slot more than it fills.  Such a write stays
   in the ring, as the sign of that gap, until the next slot is written after all or waves are waiting for the host.  */
static uint32_t
count_ready (struct gcn_console *console, uint32_t first, uint32_t claimed)
{
  const bool crowded = claimed > GCN_CONSOLE_SLOTS;
  const uint32_t limit = MIN (claimed, GCN_CONSOLE_SLOTS);
  uint32_t seen = 0, whole = 0;
  bool gap_possible = false;
  for (; seen < limit; seen++)
    {
      const struct gcn_console_slot *slot = slot_at (console, first + seen);
      const bool written = is_written (slot);
      const bool request = written && slot->type == SLOT_REQUEST;
      const bool gap = !written && gap_possible && (crowded || request_follows (console, first + seen, limit - seen));
      if (request || (!written && !gap))
        break;
      const size_t length = written ? raw_length (slot) : 0;
      gap_possible = length == RAW_BYTES - 1;
      if (length < RAW_BYTES - 1)
        whole = seen + 1;
    }
  return whole == 0 && seen == GCN_CONSOLE_SLOTS ? GCN_CONSOLE_SLOTS / 2 : whole;
}

void
gcn_console_reset (struct gcn_console *console, bool clean)
{
  console->return_value = GCN_RETURNED << 16;
  console->reserved = 0;
  console->consumed = 0;
  for (uint32_t i = 0; !clean && i < GCN_CONSOLE_SLOTS; i++)
    console->slots[i].written = 0;
}

bool
gcn_console_drain (struct gcn_console *console, bool final)
{
  const uint32_t first = __atomic_load_n (&console->consumed, __ATOMIC_RELAXED);
  const uint32_t claimed = __atomic_load_n (&console->reserved, __ATOMIC_RELAXED) - first;
  const uint32_t count = final ? MIN (claimed, GCN_CONSOLE_SLOTS) : count_ready (console, first, claimed);
  if (count == 0)
    return false;

  gcn_fortran_flush ();
  flockfile (stdout);
  for (uint32_t i = 0; i < count; i++)
    {
      struct gcn_console_slot *slot = slot_at (console, first + i);
      if (is_written (slot) && slot->type != SLOT_REQUEST)
        print_slot (slot);
      __atomic_store_n (&slot->written, 0, __ATOMIC_RELAXED);
    }
  fflush (stdout);
  funlockfile (stdout);
  __atomic_store_n (&console->consumed, first + count, __ATOMIC_RELEASE);
  return true;
}

const uint64_t *
gcn_console_request (struct gcn_console *console)
{
  const struct gcn_console_slot *slot = slot_at (console, console->consumed);
  return is_written (slot) && slot->type == SLOT_REQUEST ? slot->words : NULL;
}

void
gcn_console_answer (struct gcn_console *console)
{
  __atomic_store_n (&slot_at (console, console->consumed)->written, 0, __ATOMIC_RELEASE);
  __atomic_store_n (&console->consumed, console->consumed + 1, __ATOMIC_RELEASE);
}
