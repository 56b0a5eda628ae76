/* run-standalone.h - Run a program that is wholly GCN code, with the plugin loaded into gcn-run itself.  */
#pragma once
#include "tools/run-options.h"

/* Exits with the program's status.  */
_Noreturn void run_standalone (const struct run_options *options, bool on_gpu, const char *path);
