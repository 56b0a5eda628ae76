/* standalone.h - The plugin's entry for programs that run wholly on the device.  gcn-run calls it, with no libgomp in
   the process.  */
#pragma once
#include "common/images.h"

/* Run PROGRAM on the first device that fits it, and store its exit status.  ARGV and ENVP end with NULL.  */
__attribute__ ((visibility ("default"))) bool gcn_plugin_run_standalone (const struct gcn_code_object *program,
                                                                         char *const *argv, char *const *envp,
                                                                         int *status, struct gcn_error *err);
