/* error.h - Errors travel up as text, and the entry point that handles one prints it once.  */
#pragma once
#include <stdbool.h>

struct gcn_error
{
  char message[1024];
};

/* Fill ERR with what was found, what was needed and what to do.  Always returns false.  */
bool gcn_fail (struct gcn_error *err, const char *format, ...) __attribute__ ((format (printf, 2, 3)));
