#include "libgomp-shim/check/report.h"
#include "common/json-text.h"
#include "common/paths.h"

#include "common/rank.h"
#include "libgomp-shim/text.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct known
{
  struct report_key key;
  json_t *count;
};

static const char *const severities[SEVERITIES] = { "error", "warning", "note" };

static void *keys;
static json_t *reports; /* By what they print, as one line may be many instructions.  */
static uint64_t totals[SEVERITIES];
static char *file;
static pid_t first_process;

struct words
words (const char *format, ...)
{
  struct words result;
  va_list args;
  va_start (args, format);
  vsnprintf (result.chars, sizeof result.chars, format, args);
  va_end (args);
  return result;
}

static struct words
path_of_code (uint64_t code)
{
  struct words path;
  HOOKS.describe (code, path.chars, sizeof path.chars);
  return path;
}

struct words
words_of_code (uint64_t code)
{
  return words ("%s", basename (path_of_code (code).chars));
}

struct words
words_of_site (const struct site *site)
{
  return site ? words ("%s at %s", site->construct, site->location) : words ("libgomp");
}

static int
compare_keys (const void *left, const void *right)
{
  return memcmp (left, right, sizeof (struct report_key));
}

bool
report_repeats (const struct report_key *key)
{
  struct known **known = tfind (key, &keys, compare_keys);
  if (known)
    json_integer_set ((*known)->count, json_integer_value ((*known)->count) + 1);
  return known != NULL;
}

/* Null for empty text.  */
static json_t *
string (const char *text)
{
  return gcn_json_text (*text ? text : NULL);
}

static json_t *
place (const char *path)
{
  const char *colon = strrchr (path, ':');
  if (!colon)
    return json_pack ("{so}", "symbol", string (path));
  return json_pack ("{sosI}", "file", string (words ("%.*s", (int)(colon - path), path).chars), "line",
                    (json_int_t)strtol (colon + 1, NULL, 10));
}

static json_t *
directive_as_json (const struct site *site)
{
  json_t *object = site ? place (site->path) : json_null ();
  if (site)
    json_object_set_new (object, "construct", json_string (site->construct));
  return object;
}

static json_t *
as_json (const struct report *report)
{
  const struct gcn_actor *actor = report->actor;
  json_t *access = actor ? place (path_of_code (actor->code).chars) : json_null ();
  json_t *who
      = actor ? json_pack ("{sisisi}", "team", actor->team, "thread", actor->thread, "lane", actor->lane) : NULL;
  json_object_update (access, who);
  json_decref (who);
  return json_pack ("{ss ss ss so so so so so so so si}", "severity", severities[report->kind->severity], "check",
                    gcn_check_name (report->kind->check), "kind", report->kind->name, "message",
                    string (report->message.chars), "access", access, "directive",
                    directive_as_json (report->directive), "variable",
                    string (report->label ? report->label->variable.name : ""), "mapped_by",
                    directive_as_json (report->label ? report->label->made : NULL), "detail",
                    string (report->detail.chars), "fix", string (report->fix.chars), "count", 1);
}

/* Other ranks and forked children get files of their own.  To be freed.  */
static char *
own_file (void)
{
  const int rank = gcn_world_rank ();
  char *of_rank = rank < 0 ? strdup (file) : gcn_tagged_path (file, "rank", rank), *path = of_rank;
  if (of_rank && getpid () != first_process)
    {
      path = gcn_tagged_path (of_rank, "pid", getpid ());
      free (of_rank);
    }
  if (!path)
    shim_fatal ("out of host memory");
  return path;
}

static void
save (void)
{
  if (!file)
    return;
  char *path = own_file ();
  json_t *list = json_array (), *report;
  const char *key;
  json_object_foreach (reports, key, report) json_array_append (list, report);
  json_t *all = json_pack ("{sIsIsIso}", "errors", totals[SEVERITY_ERROR], "warnings", totals[SEVERITY_WARNING],
                           "notes", totals[SEVERITY_NOTE], "reports", list);
  if (json_dump_file (all, path, JSON_INDENT (2)) != 0)
    {
      fprintf (stderr, "%s: cannot write the report to %s: %m\n", text_prefix ().chars, path);
      totals[SEVERITY_ERROR]++;
      file = NULL;
    }
  json_decref (all);
  free (path);
}

static void
print (const struct report *report)
{
  const struct gcn_actor *actor = report->actor;
  flockfile (stderr);
  fprintf (stderr, "%s: %s: %s [%s]\n", text_prefix ().chars, severities[report->kind->severity], report->message.chars,
           report->kind->name);
  if (actor)
    fprintf (stderr, "  at %s, in team %u, thread %u, lane %u of %s\n", words_of_code (actor->code).chars, actor->team,
             actor->thread, actor->lane, words_of_site (report->directive).chars);
  else
    fprintf (stderr, "  in %s\n", words_of_site (report->directive).chars);
  if (report->detail.chars[0])
    fprintf (stderr, "  %s\n", report->detail.chars);
  fprintf (stderr, "  fix: %s\n", report->fix.chars);
  funlockfile (stderr);
}

void
report_add (const struct report_key *key, const struct report *report)
{
  const struct words identity = words ("%s %p %s %s", report->kind->name, (const void *)report->directive,
                                       report->actor ? words_of_code (report->actor->code).chars : "",
                                       report->label ? report->label->variable.name : "");
  reports = reports ?: json_object ();
  const bool is_new = !json_object_get (reports, identity.chars);
  if (is_new)
    json_object_set_new_nocheck (reports, identity.chars, as_json (report));
  struct known *known = shim_allocate (sizeof *known);
  *known = (struct known){ *key, json_object_get (json_object_get (reports, identity.chars), "count") };
  if (!known->count || !tsearch (known, &keys, compare_keys))
    shim_fatal ("out of host memory");
  if (!is_new)
    {
      report_repeats (key);
      return;
    }
  totals[report->kind->severity]++;
  print (report);
  /* The program may yet crash.  */
  if (report->kind->severity == SEVERITY_ERROR)
    save ();
}

void
report_set_file (const char *path)
{
  file = gcn_absolute_path (path);
  first_process = getpid ();
}

uint64_t
report_finish (void)
{
  save ();
  flockfile (stderr);
  fprintf (stderr, "%s: check:", text_prefix ().chars);
  for (size_t i = 0; i < SEVERITIES; i++)
    fprintf (stderr, " %" PRIu64 " %s%s%c", totals[i], severities[i], totals[i] == 1 ? "" : "s",
             i + 1 < SEVERITIES ? ',' : '\n');
  funlockfile (stderr);
  return totals[SEVERITY_ERROR];
}
