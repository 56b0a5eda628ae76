/* worker-count.h - Whether a kernel can run with fewer workers than it was compiled for.

   GCC may give a kernel more registers than its num_workers clause leaves room for.  Without optimisation, the code
   still reads the number of workers from its packet.  With it, the number is folded into the loops, and launching fewer
   would silently skip iterations.  */
#pragma once
#include "plugin/executable.h"

/* False in doubt.  */
bool gcn_kernel_reads_worker_count (const struct gcn_kernel *kernel);
