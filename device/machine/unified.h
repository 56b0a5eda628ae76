/* unified.h - With XNACK on, a GPU reaches every page that the process can, at the host's address.  */
#pragma once
#include "device/space/space.h"

/* The stretch of host memory around ADDRESS.  Serves as a space's fallback.  */
bool unified_find (uint64_t address, struct mapping *found);

/* Call before a kernel or a copy: if the process has mapped or unmapped memory, GPUs forget what they have found.  */
void unified_catch_up (void);

/* Make the next catch-up forget in any case.  */
void unified_invalidate (void);

void unified_stop (void);
