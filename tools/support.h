/* support.h - Small things that gcn-run and gcn-info both need.  */
#pragma once
#include <stdbool.h>

/* As env does, keep the tool's own failures apart from the usual statuses of programs.  */
enum
{
  EXIT_USAGE = 2, /* Only of gcn-info.  */
  EXIT_TOOL_FAILED = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127
};

/* Formatted text, to be freed.  */
char *text_of (const char *format, ...) __attribute__ ((format (printf, 1, 2), returns_nonnull));

/* Run ARGV, with no shell, and store what it prints, to be freed.  False if it fails.  */
bool output_of (const char *const *argv, char **output);

/* The file that a shell would run for NAME, to be freed, or NULL.  */
char *find_program (const char *name);

void set_variable (const char *name, const char *value);
