/* allocate.h - Without memory the compiler ends, as LLVM does.  The device goes on without it.  */
#pragma once
#include <stdlib.h>

static inline void *
must_have (void *memory)
{
  if (!memory)
    abort ();
  return memory;
}

/* Zeroed.  */
static inline void *
allocate (size_t count, size_t size)
{
  return must_have (calloc (count ?: 1, size));
}
