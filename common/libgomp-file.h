/* libgomp-file.h - Whether a libgomp can offload to AMD GPUs at all.  */
#pragma once
#include "common/error.h"

bool gcn_libgomp_check (const char *path, struct gcn_error *err);
