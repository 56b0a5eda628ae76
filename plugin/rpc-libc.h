/* rpc-libc.h - What LLVM's GPU libc asks of the host: streams, files, memory and the program's end.  */
#pragma once
#include "plugin/rpc-port.h"

void gcn_rpc_serve_libc (struct gcn_rpc_port *port);

/* Say that a standalone program ended with SIGNAL, and return the status that a shell would give.  */
int gcn_status_of_signal (int signal);
