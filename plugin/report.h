/* report.h - Messages to the user, on standard error.  */
#pragma once
#include "common/error.h"
#include "plugin/options.h"

#include <stddef.h>

void gcn_say (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

/* Print ERR.  Always returns false.  */
bool gcn_report (const struct gcn_error *err);

#define GCN_DEBUG(...) (gcn_options.debug ? gcn_say ("debug: " __VA_ARGS__) : (void)0)

/* Write out the program's streams and end it with failure.  No exit handler runs, so any lock may be held.  */
_Noreturn void gcn_quit (void);

/* Cleared host memory for the plugin's own records.  Like libgomp, the plugin cannot go on without.  */
void *gcn_new (size_t size) __attribute__ ((malloc, returns_nonnull));
