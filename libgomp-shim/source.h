/* source.h - Names for host addresses, from symbols and debug information.  Thread-safe.  The caller frees them.  */
#pragma once
#include <elfutils/libdw.h>

/* "FILE:LINE" of the call that returns to CALLER, with the file's full path; without -g, "FUNCTION+OFFSET".  */
char *source_location (const void *caller);

/* The function or static variable at ADDRESS, or NULL.  */
char *source_symbol (const void *address);

/* The compilation unit of CODE, or NULL.  It is not to be freed, nor used while others call these functions.  */
Dwarf_Die *source_unit (const void *code, Dwarf_Addr *bias);
