/* report.h - Fold, print and save the checker's reports.  Everything here needs ITEMS_LOCK.  */
#pragma once
#include "libgomp-shim/check/items.h"

enum severity
{
  SEVERITY_ERROR,
  SEVERITY_WARNING,
  SEVERITY_NOTE,
  SEVERITIES
};

struct report_kind
{
  const char *name;
  enum gcn_check check;
  enum severity severity;
};

struct words
{
  char chars[512];
};

struct report
{
  const struct report_kind *kind;
  const struct site *directive;
  const struct gcn_actor *actor; /* NULL if no kernel had a part.  */
  const struct label *label;     /* NULL if no item has.  */
  struct words message, detail, fix;
};

/* Reports with equal keys are repeats.  */
struct report_key
{
  const void *kind, *directive;
  uint64_t first, second;
};

struct words words (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

/* "FILE:LINE" of an instruction, and "CONSTRUCT at FILE:LINE", without directories.  */
struct words words_of_code (uint64_t code);
struct words words_of_site (const struct site *site);

/* If there has been a report with KEY, count it again and return true.  Else report_add is due.  */
bool report_repeats (const struct report_key *key);
void report_add (const struct report_key *key, const struct report *report);

void report_set_file (const char *path);

/* Print the summary, and return the number of errors.  */
uint64_t report_finish (void);
