/* fault.h - Explain a fault that the runtime reports, and abort.  A device that has faulted completes nothing more.  */
#pragma once
#include "common/hsa-api.h"

/* The error callback of a queue; DATA is its device.  */
void gcn_fault_in_queue (hsa_status_t status, hsa_queue_t *queue, void *data);

/* Ask the runtime to tell us of memory faults.  */
void gcn_faults_watch (void);
