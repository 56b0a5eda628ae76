/* fallback.h - Why libgomp will run a compute construct on the host.  */
#pragma once
#include "libgomp-shim/directive.h"

/* NULL if it will run on a device.  The text lasts until exit.  */
const char *fallback_reason (const struct directive *directive);

/* The plugin's own reason for offering no device.  */
void fallback_note_cause (const char *cause);
