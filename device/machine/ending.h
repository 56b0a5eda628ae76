/* ending.h - End a process that would otherwise hang.  */
#pragma once
#include <pthread.h>
#include <stdbool.h>

/* End it with status 1 and no exit handlers, keeping buffered output.  */
_Noreturn void give_up (void);

/* Wait until HANDLED (DATA), that is, until the program's error handler has returned.  GCC's plugin calls exit there,
   whose handlers then wait for the halted queue; so if it takes long, give up.  */
void await_handler (bool (*handled) (void *), void *data);

/* Start a thread that the device cannot do without, or give up.  */
pthread_t start_device_thread (void *(*main) (void *), const char *name);
