/* trace.h - A line on standard error for each thing that happens.  */
#pragma once
#include "libgomp-shim/site.h"

void trace_event (const struct site *site, const struct gcn_event *event, int async);
void trace_fallback (const struct site *site, const char *reason);
