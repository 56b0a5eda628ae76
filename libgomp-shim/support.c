#include "libgomp-shim/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void
shim_fatal (const char *format, ...)
{
  char message[1024];
  va_list args;
  va_start (args, format);
  vsnprintf (message, sizeof message, format, args);
  va_end (args);
  fprintf (stderr, "libgomp-shim: %s\n", message);
  exit (EXIT_FAILURE);
}

void *
shim_require (void *block)
{
  if (!block)
    shim_fatal ("out of host memory");
  return block;
}

void *
shim_allocate (size_t size)
{
  return shim_require (calloc (1, size ? size : 1));
}

char *
shim_format (const char *format, ...)
{
  char *text;
  va_list args;
  va_start (args, format);
  const int length = vasprintf (&text, format, args);
  va_end (args);
  return shim_require (length < 0 ? NULL : text);
}
