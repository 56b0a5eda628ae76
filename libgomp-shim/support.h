/* support.h - The shim's own errors and memory.  Like libgomp, it cannot go on without memory.  */
#pragma once
#include <stddef.h>

void shim_fatal (const char *format, ...) __attribute__ ((format (printf, 1, 2), noreturn));

/* BLOCK, which something has just allocated.  */
void *shim_require (void *block) __attribute__ ((returns_nonnull));

void *shim_allocate (size_t size) __attribute__ ((returns_nonnull)); /* Cleared.  */
char *shim_format (const char *format, ...) __attribute__ ((format (printf, 1, 2), returns_nonnull));
