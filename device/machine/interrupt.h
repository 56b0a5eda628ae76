/* interrupt.h - When SIGINT or SIGTERM is about to end the process during a kernel, first show where each wave is.
   Signals that the program handles or ignores are left alone.  */
#pragma once

/* Call these around each kernel.  The first call installs the handlers.  */
void interrupt_kernel_starts (void);
void interrupt_kernel_ends (void);

/* No kernel may be running.  */
void interrupt_stop (void);
