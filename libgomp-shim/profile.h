/* profile.h - Add up what each source line costs, and print that at exit.  Thread-safe.  */
#pragma once
#include "libgomp-shim/site.h"

/* Scalars, descriptors and argument tables are not worth a remark.  */
enum
{
  PROFILE_SMALLEST_REPEAT = 256
};

/* FALLBACK is why the call runs on the host, or NULL.  */
void profile_count_call (struct site *site, const char *fallback);
void profile_add (struct tally *tally, uint64_t bytes, uint64_t ns);

/* The bytes at HOST are crossing to or from DEVICE.  Note if they did so last time with the same contents.  */
void profile_compare (struct site *site, enum gcn_event_kind direction, int device, const void *host, size_t bytes);

void profile_print (void);
