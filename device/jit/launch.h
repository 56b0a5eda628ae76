/* launch.h - Start softgcn-compile without the user's program noticing.  */
#pragma once
#include "common/error.h"

/* Returns a socket to the compiler, or -1.  */
int jit_launch_compiler (struct gcn_error *err);
