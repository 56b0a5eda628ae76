#include "plugin/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void
gcn_say (const char *format, ...)
{
  char text[2 * sizeof (struct gcn_error)];
  va_list arguments;
  va_start (arguments, format);
  vsnprintf (text, sizeof text, format, arguments);
  va_end (arguments);
  fprintf (stderr, "gomp-gcn: %s\n", text);
}

bool
gcn_report (const struct gcn_error *err)
{
  gcn_say ("%s", err->message);
  return false;
}

void
gcn_quit (void)
{
  fcloseall ();
  _exit (EXIT_FAILURE);
}

void *
gcn_new (size_t size)
{
  void *memory = calloc (1, size ? size : 1);
  if (memory)
    return memory;
  gcn_say ("out of host memory");
  gcn_quit ();
}
