/* guest.h - Touch a kernel's memory from C.  Accesses may be unaligned, and kernels race by design, so ThreadSanitizer
   is not shown them; it does not see those of compiled code either.  */
#pragma once
#include "device/ir/port.h"

#define GUEST_ACCESS static inline __attribute__ ((no_sanitize ("thread")))

typedef uint16_t guest_u16 __attribute__ ((aligned (1), may_alias));
typedef uint32_t guest_u32 __attribute__ ((aligned (1), may_alias));
typedef uint64_t guest_u64 __attribute__ ((aligned (1), may_alias));

static inline void *
ir_window_host (const struct ir_window *window, uint64_t address)
{
  return window->host + (address - window->base);
}

GUEST_ACCESS uint64_t
guest_load (const void *host, uint32_t log2_size)
{
  return log2_size == 3   ? *(const guest_u64 *)host
         : log2_size == 2 ? *(const guest_u32 *)host
         : log2_size == 1 ? *(const guest_u16 *)host
                          : *(const uint8_t *)host;
}

GUEST_ACCESS void
guest_store (void *host, uint32_t log2_size, uint64_t value)
{
  if (log2_size == 3)
    *(guest_u64 *)host = value;
  else if (log2_size == 2)
    *(guest_u32 *)host = value;
  else if (log2_size == 1)
    *(guest_u16 *)host = value;
  else
    *(uint8_t *)host = value;
}

GUEST_ACCESS void
guest_fence (void)
{
  __atomic_thread_fence (__ATOMIC_SEQ_CST);
}

/* On failure, *EXPECTED gets what was there.  */
GUEST_ACCESS bool
guest_compare_exchange (void *host, bool wide, uint64_t *expected, uint64_t value)
{
  const uint64_t old = wide ? __sync_val_compare_and_swap ((uint64_t *)host, *expected, value)
                            : __sync_val_compare_and_swap ((uint32_t *)host, *expected, value);
  const bool swapped = old == *expected;
  *expected = old;
  return swapped;
}
