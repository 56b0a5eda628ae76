/* backlog.h - Keep records for later, in bounded memory.  One thread at a time may use it.  */
#pragma once
#include "libgomp-shim/journal.h"

/* False if there is no more room.  */
bool backlog_add (const struct record *record);

/* Visit the records in the order in which they came.  */
void backlog_replay (void (*visit) (const struct record *));
