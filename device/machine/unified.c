#include "device/machine/unified.h"

#include "device/machine/block.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Reading the list of the process's mappings takes longer than a small kernel, but their total size is cheap to ask
   for. A change that keeps the total is found by the first access to the new memory.  */
struct totals
{
  uint64_t mapped, writable;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *stretches; /* In order of address.  */
static size_t count, capacity;
static struct totals known;
static atomic_bool invalid;
static int totals_file = -1;

static struct totals
read_totals (void)
{
  if (totals_file < 0)
    totals_file = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  char text[160] = "";
  struct totals totals = { 0 };
  if (pread (totals_file, text, sizeof text - 1, 0) > 0)
    sscanf (text, "%" SCNu64 " %*u %*u %*u %*u %" SCNu64, &totals.mapped, &totals.writable);
  return totals;
}

/* Neighbours with the same rights are joined, as a variable may span them.  */
static void
add_stretch (uint64_t start, uint64_t end, bool writable)
{
  struct mapping *last = count ? &stretches[count - 1] : NULL;
  if (last && last->address + last->size == start && last->writable == writable)
    {
      last->size = end - last->address;
      return;
    }
  if (count == capacity)
    {
      struct mapping *larger = reallocarray (stretches, 2 * capacity + 256, sizeof *larger);
      if (!larger)
        return;
      stretches = larger;
      capacity = 2 * capacity + 256;
    }
  stretches[count++] = (struct mapping){ start, end - start, as_pointer (start), writable };
}

static void
read_stretches (void)
{
  FILE *maps = fopen ("/proc/self/maps", "re");
  uint64_t start, end;
  char rights[5];
  count = 0;
  while (maps && fscanf (maps, "%" SCNx64 "-%" SCNx64 " %4s%*[^\n]", &start, &end, rights) == 3)
    if (rights[0] == 'r' && end >> 47 == 0)
      add_stretch (start, end, rights[1] == 'w');
  if (maps)
    fclose (maps);
}

static int
compare_with_stretch (const void *key, const void *element)
{
  const uint64_t address = *(const uint64_t *)key;
  const struct mapping *stretch = element;
  return address < stretch->address ? -1 : address - stretch->address >= stretch->size;
}

static const struct mapping *
stretch_at (uint64_t address)
{
  return count ? bsearch (&address, stretches, count, sizeof *stretches, compare_with_stretch) : NULL;
}

bool
unified_find (uint64_t address, struct mapping *found)
{
  pthread_mutex_lock (&lock);
  if (!stretch_at (address))
    read_stretches ();
  const struct mapping *stretch = stretch_at (address);
  if (stretch)
    *found = *stretch;
  pthread_mutex_unlock (&lock);
  return stretch != NULL;
}

void
unified_catch_up (void)
{
  pthread_mutex_lock (&lock);
  const struct totals now = read_totals ();
  if (atomic_exchange (&invalid, false) || now.mapped != known.mapped || now.writable != known.writable)
    {
      known = now;
      count = 0;
      for (unsigned i = 0; i < gpu_count; i++)
        if (gpu_is_unified (&gpus[i]))
          space_forget_all (gpus[i].space);
    }
  pthread_mutex_unlock (&lock);
}

void
unified_invalidate (void)
{
  invalid = true;
}

void
unified_stop (void)
{
  if (totals_file >= 0)
    close (totals_file);
  totals_file = -1;
  free (stretches);
  stretches = NULL;
  count = capacity = 0;
}
