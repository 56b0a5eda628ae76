/* window.h - Addresses for GPUs, which the CPU cannot touch.  They are handed out once each, so that stale pointers
   fault, from windows that last while any of their addresses is in use.  Thread-safe.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct window;

/* The start of SIZE bytes, both whole pages, or 0.  *HOLDER receives what to leave when they are no longer used.  */
uint64_t window_take (uint64_t size, struct window **holder);

/* WINDOW may be NULL.  */
void window_leave (struct window *window);

/* Whether ADDRESS lies in a window.  */
bool windows_hold (uint64_t address);

void windows_stop (void);
