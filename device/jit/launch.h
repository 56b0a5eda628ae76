/* launch.h - Start softgcn-compile without the user's program noticing.  */
#pragma once
#include "common/error.h"

#include <limits.h>

/* It is beside the library that holds this code, or above it by up to two directories.  */
bool jit_find_compiler (char path[PATH_MAX], struct gcn_error *err);

/* Returns a socket to the compiler, or -1.  */
int jit_launch_compiler (char *path, struct gcn_error *err);
