/* source.h - Names for host addresses, from symbols and debug information.  Thread-safe.  The caller frees them.  */
#pragma once

/* "FILE:LINE" of the call that returns to CALLER, with the file's full path; without -g, "FUNCTION+OFFSET".  */
char *source_location (const void *caller);

/* The function or static variable at ADDRESS, or NULL.  */
char *source_symbol (const void *address);
