#include "libgomp-shim/explain.h"

#include "libgomp-shim/directive.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/source.h"
#include "libgomp-shim/text.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  MAX_FRAMES = 64,
  MAX_ROWS = 40
};

enum failure
{
  FAILURE_NONE,
  FAILURE_IN_PLUGIN,
  FAILURE_IN_LIBGOMP
};

static bool
same_object (const void *a, const void *b)
{
  Dl_info first, second;
  return dladdr (a, &first) && dladdr (b, &second) && first.dli_fbase == second.dli_fbase;
}

static bool
in_plugin (const void *code)
{
  Dl_info info;
  return dladdr (code, &info) && strstr (info.dli_fname, "libgomp-plugin-");
}

/* The program's own exit, on the host or on the device, has a frame of the program or of the plugin between libc's and
   libgomp's.  */
static enum failure
find_failure (void)
{
  void *frames[MAX_FRAMES];
  const int count = backtrace (frames, MAX_FRAMES);
  int i = 1;
  for (; i < count && !libgomp_contains (frames[i]); i++)
    if (in_plugin (frames[i]))
      return FAILURE_NONE;
  if (i >= count || !same_object (frames[i - 1], (const void *)gnu_get_libc_version))
    return FAILURE_NONE;
  while (i < count && libgomp_contains (frames[i]))
    i++;
  return i < count && same_object (frames[i], (const void *)find_failure) ? FAILURE_IN_LIBGOMP : FAILURE_IN_PLUGIN;
}

static void
print_range (const char *start, size_t size)
{
  char *name = source_symbol (start);
  fprintf (stderr, "[%p..%p), %zu bytes%s%s", (const void *)start, (const void *)(start + size), size,
           name ? " of " : "", name ? name : "");
  free (name);
}

static void
print_line (const char *construct, const void *caller)
{
  char *location = source_location (caller);
  fprintf (stderr, "%s at %s", construct, basename (location));
  free (location);
}

static void
print_mapping (const char *lead, const struct mapping *mapping)
{
  fputs (lead, stderr);
  print_range (mapping->start, mapping->size);
  fputs (mapping->caller ? ", mapped by " : ", declared on the device", stderr);
  if (mapping->caller)
    print_line (mapping->construct, mapping->caller);
  fputc ('\n', stderr);
}

/* Another item of the same directive, which libgomp has mapped first.  */
static bool
find_sibling (const struct directive *directive, size_t index, const struct clause *clause, struct mapping *found)
{
  struct clause other;
  for (size_t i = 0; i < index; i++)
    if (directive_clause (directive, i, &other) && other.start < clause->start + clause->size
        && clause->start < other.start + other.size)
      {
        *found
            = (struct mapping){ 0, other.start, other.size, directive->construct->name, .caller = directive->caller };
        return true;
      }
  return false;
}

static void
explain_clause (const struct directive *directive, size_t index, int device)
{
  struct clause clause;
  struct mapping other;
  if (!directive_clause (directive, index, &clause))
    return;
  const char *end = clause.start + clause.size;
  const bool overlaps
      = present_find (device, clause.start, clause.size, &other)
        || (directive->construct->effect != CONSTRUCT_UPDATES && find_sibling (directive, index, &clause, &other));
  const bool inside = overlaps && other.start <= clause.start && end <= other.start + other.size;
  const bool around = overlaps && clause.start <= other.start && other.start + other.size <= end;
  if (overlaps ? (inside && !clause.must_be_absent) || (around && clause.implicit) : !clause.must_be_present)
    return;
  fputs ("  ", stderr);
  print_range (clause.start, clause.size);
  if (!overlaps)
    {
      fputs (", is not present\n  Map it first, with enter data or an enclosing data region.\n", stderr);
      return;
    }
  print_mapping (inside ? ", is already present in\n  " : ", is only partly inside\n  ", &other);
  fputs (inside ? "  Unmap that first.\n"
                : "  A mapping cannot grow: map the whole range there, or unmap that first.\n",
         stderr);
}

static void
print_present (int device)
{
  size_t count;
  struct mapping *mappings = present_list (device, &count);
  fprintf (stderr, "%s: present on device %d:%s\n", text_prefix ().chars, device, count ? "" : " nothing");
  for (size_t i = 0; i < count && i < MAX_ROWS; i++)
    print_mapping ("  ", &mappings[i]);
  if (count > MAX_ROWS)
    fprintf (stderr, "  and %zu more\n", count - MAX_ROWS);
  free (mappings);
}

static void
explain (void)
{
  const struct directive *directive = current_directive;
  const enum failure failure = directive ? find_failure () : FAILURE_NONE;
  if (failure == FAILURE_NONE)
    return;
  fprintf (stderr, "%s: that happened in ", text_prefix ().chars);
  print_line (directive->construct->name, directive->caller);
  fputc ('\n', stderr);
  /* If OpenACC failed to choose a device, asking it for one would fail again.  */
  const struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (failure != FAILURE_IN_LIBGOMP || (directive->device == DEVICE_ACC_CURRENT && !(thread && thread->device)))
    return;
  const int device = directive_device (directive);
  if (device < 0)
    return;
  for (size_t i = 0; directive->construct->effect != CONSTRUCT_PLAIN && i < directive->count; i++)
    explain_clause (directive, i, device);
  print_present (device);
}

/* A destructor would be too late: by then the program's images, and their variables, are unregistered.  */
void
explain_arm (void)
{
  atexit (explain);
}
