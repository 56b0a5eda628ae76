/* check.h - The device's half of gcn-run --check.  */
#pragma once

/* Set "checker" if the shim asks for checks.  Call before the GPUs are started.  */
void check_start (void);
