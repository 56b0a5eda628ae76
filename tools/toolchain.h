/* toolchain.h - The compiler and the libgomp that this machine would use.  */
#pragma once
#include "common/arch.h"

struct toolchain
{
  const char *compiler;  /* $CC, or gcc.  */
  const char *version;   /* NULL if it does not run.  */
  const char *libraries; /* The directory of its GCN libraries; NULL if it cannot offload, and then PROBLEM says why. */
  struct gcn_error problem;
};

const struct toolchain *toolchain_find (void);

/* Whether it can link programs for ARCH.  */
bool toolchain_supports (const struct toolchain *toolchain, const struct gcn_arch *arch);

/* The options for compiling and linking, apart from -fopenmp or -fopenacc.  To be freed.  */
char *toolchain_flags (const struct toolchain *toolchain, const struct gcn_arch *arch);

/* The libgomp that the loader gives to PROGRAM, or to any program if that is NULL.  To be freed; NULL if none.  */
char *toolchain_libgomp (const char *program);
