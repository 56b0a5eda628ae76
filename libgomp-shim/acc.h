/* acc.h - What the OpenACC parts of the shim share.  */
#pragma once
#include "libgomp-shim/directive.h"

/* The queue that stands for ASYNC on this thread, after acc_set_default_async.  */
int acc_queue (int async);

/* The OpenMP number of device NUMBER of the current type, as libgomp_acc_device, or an error that names ROUTINE.  */
int acc_checked_device (const char *routine, int number);

/* Have libgomp choose this thread's device, as the first directive does.  */
void acc_start (void);
