/* timeline.h - Write records in Chrome's trace format, with a track for each host thread and each queue.  One thread at
   a time may use it.  */
#pragma once
#include "libgomp-shim/journal.h"

void timeline_set_file (const char *path);

/* Create the file.  Processes that never offload, such as mpirun, leave it alone.  */
void timeline_open (void);
void timeline_close (void);

/* Records that come faster than they can be written unnoticed wait until the close, in bounded memory.  */
void timeline_add (const struct record *records, size_t count);
