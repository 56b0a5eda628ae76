#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

bool
gcn_fail (struct gcn_error *err, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  vsnprintf (err->message, sizeof err->message, format, args);
  va_end (args);
  return false;
}
