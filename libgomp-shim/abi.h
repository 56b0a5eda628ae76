/* abi.h - How GCC encodes directives for libgomp, beyond the public constants.  */
#pragma once
#include "include/gomp-constants.h"

/* Parts of a clause's kind.  */
enum
{
  MAP_KIND_MASK = 0xff,
  MAP_ALWAYS = 0x10, /* With GOMP_MAP_TO, GOMP_MAP_FROM or both.  */
  MAP_SPECIAL_BITS = 0x7c,
  MAP_FORCE = 0x80
};

enum
{
  TASK_FLAG_DEPEND = 8,
  OMP_INITIAL_DEVICE = -1,
  /* libgomp sends mapped items up to this size to the device together, from a buffer of its own.  */
  COALESCED_ITEM_LIMIT = 32 * 1024
};
