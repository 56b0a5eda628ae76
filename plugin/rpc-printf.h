/* rpc-printf.h - The printf of LLVM's GPU libc, which leaves the formatting to the host.  */
#pragma once
#include "plugin/rpc-port.h"

#include <stdio.h>

/* Serve the rest of a call, with a stream for each lane.  PACKED arguments have no padding between them.  */
void gcn_rpc_printf (struct gcn_rpc_port *port, FILE *const *streams, bool packed);
