/* launch-log.h - The file that SOFTGCN_LAUNCH_LOG names.  Thread-safe.  */
#pragma once
#include "common/hsa-api.h"

/* Append a line, if there is such a file.  */
void launch_log_add (const hsa_kernel_dispatch_packet_t *kernel);
