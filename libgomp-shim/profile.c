#include "libgomp-shim/profile.h"

#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/source.h"
#include "libgomp-shim/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum
{
  DIGEST_COUNT = 1 << 18
};

/* For each range, a hash of the range and of its contents when it last crossed.  Ranges that share a slot can hide a
   repeat, but not invent one.  */
static _Atomic uint64_t digests[DIGEST_COUNT];

static void
add (struct tally *tally, uint64_t count, uint64_t bytes, uint64_t ns)
{
  tally->count += count;
  tally->bytes += bytes;
  tally->ns += ns;
}

void
profile_add (const struct record *records, size_t count)
{
  for (const struct record *record = records; record < records + count; record++)
    {
      struct site *site = record->site;
      const uint64_t ns = record->end_ns - record->start_ns;
      if (record->kind < EVENT_KINDS)
        add (&site->events[record->kind], 1, record->kind == GCN_EVENT_LAUNCH ? 0 : record->bytes, ns);
      else if (record->kind != RECORD_END_OF_REGION)
        site->calls++;
      if (record->kind == RECORD_HOST_CALL)
        add (&site->host, 1, 0, ns);
    }
}

void
profile_compare (struct site *site, enum gcn_event_kind direction, int device, const void *host, const void *address,
                 size_t bytes)
{
  if (bytes < PROFILE_SMALLEST_REPEAT)
    return;
  const uint64_t range[] = { device, (uintptr_t)host, (uintptr_t)address, bytes };
  const uint64_t key = XXH3_64bits (range, sizeof range), digest = XXH3_64bits (host, bytes) ^ key;
  if (atomic_exchange (&digests[key % DIGEST_COUNT], digest) != digest)
    return;
  struct repeats *repeats = &site->repeats[direction];
  repeats->count++;
  repeats->bytes += bytes;
  repeats->example = host;
}

static uint64_t
total_ns (const struct site *site)
{
  uint64_t total = site->host.ns;
  for (int kind = GCN_EVENT_LAUNCH; kind <= GCN_EVENT_ON_DEVICE; kind++)
    total += site->events[kind].ns;
  return total;
}

/* Deferred work may have done nothing but allocate and free.  */
static bool
has_row (const struct site *site)
{
  return site->calls > 0 || total_ns (site) > 0;
}

static int
slowest_first (const void *left, const void *right)
{
  const uint64_t a = total_ns (*(struct site *const *)left), b = total_ns (*(struct site *const *)right);
  return (a < b) - (a > b);
}

static void
print_tally (FILE *out, const struct tally *tally, bool with_bytes)
{
  if (with_bytes)
    fprintf (out, " %11s", tally->count ? text_of_bytes (tally->bytes).chars : "-");
  fprintf (out, " %9s", tally->count ? text_of_time (tally->ns).chars : "-");
}

static void
print_row (FILE *out, const struct site *site, int location_width, int construct_width)
{
  fprintf (out, "%-*s  %-*s %8" PRIu64, location_width, site->location, construct_width, site->construct, site->calls);
  print_tally (out, &site->events[GCN_EVENT_LAUNCH], false);
  print_tally (out, &site->events[GCN_EVENT_TO_DEVICE], true);
  print_tally (out, &site->events[GCN_EVENT_FROM_DEVICE], true);
  fputc ('\n', out);
}

static int
widen (int width, const char *text)
{
  return (int)strlen (text) > width ? (int)strlen (text) : width;
}

static void
print_table (FILE *out, struct site *const *sites, size_t count)
{
  struct site total = { .location = "total", .construct = "" };
  int location_width = widen (0, total.location), construct_width = widen (0, "directive");
  for (size_t i = 0; i < count; i++)
    {
      location_width = widen (location_width, sites[i]->location);
      construct_width = widen (construct_width, sites[i]->construct);
      total.calls += sites[i]->calls;
      for (int kind = 0; kind < EVENT_KINDS; kind++)
        add (&total.events[kind], sites[i]->events[kind].count, sites[i]->events[kind].bytes,
             sites[i]->events[kind].ns);
    }
  fprintf (out, "%-*s  %-*s %8s %9s %11s %9s %11s %9s\n", location_width, "line", construct_width, "directive", "calls",
           "kernel", "to device", "time", "from device", "time");
  for (size_t i = 0; i < count; i++)
    print_row (out, sites[i], location_width, construct_width);
  print_row (out, &total, location_width, construct_width);
}

static void
print_repeats (FILE *out, const struct site *site, enum gcn_event_kind direction)
{
  const struct repeats *repeats = &site->repeats[direction];
  if (!repeats->count)
    return;
  const bool upload = direction == GCN_EVENT_TO_DEVICE;
  char *name = source_symbol (repeats->example);
  fprintf (out, "%s: %" PRIu64 " %s %s the device (%s%s%s) moved unchanged data; %s\n", site->location, repeats->count,
           repeats->count == 1 ? "copy" : "copies", upload ? "to" : "from", text_of_bytes (repeats->bytes).chars,
           name ? ", among them " : "", name ? name : "",
           upload ? "keep it there with an enclosing data region" : "map it only to the device, or fetch it once");
  free (name);
}

static void
print_remarks (FILE *out, const struct site *site)
{
  const struct tally *within = &site->events[GCN_EVENT_ON_DEVICE];
  if (within->count)
    fprintf (out, "%s: copied %s within the device in %s\n", site->location, text_of_bytes (within->bytes).chars,
             text_of_time (within->ns).chars);
  if (site->host.count)
    fprintf (out, "%s: %" PRIu64 " of %" PRIu64 " calls ran on the host, for %s: %s\n", site->location,
             site->host.count, site->calls, text_of_time (site->host.ns).chars, site->fallback);
  print_repeats (out, site, GCN_EVENT_TO_DEVICE);
  print_repeats (out, site, GCN_EVENT_FROM_DEVICE);
}

void
profile_print (void)
{
  char *report;
  size_t length, count = 0;
  FILE *out = open_memstream (&report, &length);
  if (!out)
    return;
  struct site *const first = sites_first ();
  for (const struct site *site = first; site; site = site->next)
    count += has_row (site);
  struct site **sites = (struct site **)shim_allocate (count * sizeof *sites), **place = sites + count;
  for (struct site *site = first; site; site = site->next)
    if (has_row (site))
      *--place = site;
  qsort ((void *)sites, count, sizeof *sites, slowest_first);

  fprintf (out, "%s: profile of %s\n", text_prefix ().chars, program_invocation_short_name);
  print_table (out, sites, count);
  for (size_t i = 0; i < count; i++)
    print_remarks (out, sites[i]);
  free ((void *)sites);
  /* In one piece, as other ranks print theirs at the same moment.  */
  fflush (stdout);
  if (fclose (out) == 0)
    fwrite (report, 1, length, stderr);
  free (report);
}
