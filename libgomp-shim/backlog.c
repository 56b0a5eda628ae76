/* Most of the cost is in touching new memory.  So a record that differs from a recent one only in its times is kept as
   just those.  */
#include "libgomp-shim/backlog.h"

#include <string.h>
#include <sys/mman.h>

enum
{
  CAPACITY = 64 << 20,
  SLOT_COUNT = 251
};

struct entry
{
  uint32_t delay_ns; /* From the start of the record in SLOT, which this one then replaces.  */
  uint32_t duration_ns : 23;
  uint32_t slot : 8;
  uint32_t whole : 1; /* Instead, the record itself follows.  */
};

static char *start, *end;

static bool
same_but_for_times (const struct record *a, const struct record *b)
{
  return a->site == b->site && a->bytes == b->bytes && a->track == b->track && a->device == b->device
         && a->kind == b->kind;
}

bool
backlog_add (const struct record *record)
{
  static struct record recent[SLOT_COUNT];
  if (!start)
    {
      start = end = mmap (NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      madvise (start, CAPACITY, MADV_HUGEPAGE);
    }
  if (start == MAP_FAILED || end - start + sizeof (struct entry) + sizeof *record > CAPACITY)
    return false;
  const unsigned slot = (uint32_t)((uintptr_t)record->site + record->kind) % SLOT_COUNT;
  struct record *last = &recent[slot];
  const uint64_t delay = record->start_ns - last->start_ns, duration = record->end_ns - record->start_ns;
  struct entry entry = { delay, duration, slot, false };
  entry.whole = entry.delay_ns != delay || entry.duration_ns != duration || !same_but_for_times (record, last);
  end = mempcpy (end, &entry, sizeof entry);
  if (entry.whole)
    end = mempcpy (end, record, sizeof *record);
  *last = *record;
  return true;
}

void
backlog_replay (void (*visit) (const struct record *))
{
  static struct record recent[SLOT_COUNT];
  for (const char *next = start; next != end;)
    {
      struct entry entry;
      memcpy (&entry, next, sizeof entry);
      next += sizeof entry;
      struct record *record = &recent[entry.slot];
      if (entry.whole)
        {
          memcpy (record, next, sizeof *record);
          next += sizeof *record;
        }
      else
        {
          record->start_ns += entry.delay_ns;
          record->end_ns = record->start_ns + entry.duration_ns;
        }
      visit (record);
    }
}
