/* device.h - Choose a device, and load the one kernel module that fits it: libgomp dies on an image that does not.  */
#pragma once
#include "solver/context.h"

/* Load the module for API, enter device NUMBER (if negative, the current one), and name it in the result.  */
void open_device (struct context *context, enum gcnsolve_api api, int number);
/* Make the handle's device the thread's, and tell whether kernels run there; give the caller's back.  */
bool enter_device (struct context *context);
void leave_device (struct context *context);
