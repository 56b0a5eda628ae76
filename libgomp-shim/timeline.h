/* timeline.h - Write events in Chrome's trace format, with a track for each host thread and each queue.  Thread-safe.
   Memory use is constant, as events are written in batches.  */
#pragma once
#include "libgomp-shim/site.h"

void timeline_set_file (const char *path);

/* Create the file, unless that has been done.  Processes that never offload, such as mpirun, leave it alone.  */
void timeline_open (void);
void timeline_close (void);

void timeline_directive (const struct site *site, bool on_host, uint32_t thread, uint64_t start_ns, uint64_t end_ns);
void timeline_event (const struct site *site, const struct gcn_event *event, uint32_t thread, int async);
