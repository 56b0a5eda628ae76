/* standalone.h - The plugin's entry for programs that run wholly on the device.  gcn-run calls it, with no libgomp in
   the process.  */
#pragma once
#include "common/images.h"

struct gcn_standalone_run
{
  char *const *argv, *const *envp; /* Both end with NULL.  */
  uint32_t blocks, threads;        /* Of a "_start" kernel.  */
};

/* Run PROGRAM on the first device that fits it, and store its exit status.  */
__attribute__ ((visibility ("default"))) bool gcn_plugin_run_standalone (const struct gcn_code_object *program,
                                                                         const struct gcn_standalone_run *run,
                                                                         int *status, struct gcn_error *err);
