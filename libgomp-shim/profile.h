/* profile.h - Add up what each source line costs, and print that at exit.  */
#pragma once
#include "libgomp-shim/journal.h"

/* Scalars, descriptors and argument tables are not worth a remark.  */
enum
{
  PROFILE_SMALLEST_REPEAT = 256
};

/* One thread at a time.  */
void profile_add (const struct record *records, size_t count);

/* The bytes at HOST are crossing to or from DEVICE.  Note if they did so last time with the same contents.  ADDRESS is
   their place on the device if the program chose that, and NULL for mapped data.  Thread-safe.  */
void profile_compare (struct site *site, enum gcn_event_kind direction, int device, const void *host,
                      const void *address, size_t bytes);

void profile_print (void);
