/* run-options.h - The command line of gcn-run.  */
#pragma once
#include "common/hsa-library.h"

struct run_options
{
  enum gcn_device_kind kind;
  const char *soft_option;           /* An option that needs the software device, if any was given.  */
  const char *arch;                  /* As for SOFTGCN_ARCH.  */
  unsigned devices, blocks, threads; /* 0 if not given.  */
  bool stock, rocr, quiet, bind_rank, shim, trace, profile;
  const char *profile_file, *check, *check_report;
  char **command;
};

/* Exits after --help, --version or a mistake.  */
void run_options_parse (int argc, char **argv, struct run_options *options);
