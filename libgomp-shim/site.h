/* site.h - A line of the program that uses a device, with what it has cost so far.  Sites last until exit.  The tallies
   are the profile's.  */
#pragma once
#include "common/shim-hooks.h"

#include <stdatomic.h>

enum
{
  EVENT_KINDS = GCN_EVENT_FREE + 1,
  LONGEST_LOCATION = 300 /* Of a label, before escaping.  */
};

struct tally
{
  uint64_t count, bytes, ns;
};

/* Copies of data that had not changed since it last crossed.  */
struct repeats
{
  _Atomic uint64_t count, bytes;
  const void *_Atomic example;
};

struct site
{
  struct site *next;
  const char *construct;
  const char *path;     /* As from source_location.  */
  const char *location; /* The same without the directory.  */
  const char *label;    /* Location and construct, as a JSON string.  */
  const char *kernel;   /* NULL unless it is a compute construct with a symbol.  */
  bool openacc, has_gcn_code, has_nvidia_code;
  uint64_t calls;
  const char *_Atomic fallback; /* Why it last ran on the host.  */
  struct tally events[EVENT_KINDS], host;
  struct repeats repeats[EVENT_KINDS];
};

/* The site of the call that returns to CALLER.  Copies that the compiler made of one line share it.  REGION is the
   body of a compute construct, or NULL.  CALLER is NULL for work whose origin is not known.  */
struct site *site_get (const void *caller, const char *construct, void (*region) (void *));

/* The site of the compute construct whose body has the symbol KERNEL, or NULL.  */
struct site *site_of_kernel (const char *kernel);

/* The newest site; the rest follow by NEXT.  */
struct site *sites_first (void);

/* A library is being unloaded, and its addresses may be used again.  */
void sites_forget_addresses (void);
