/* present.h - Which host data is on which device, and which line put it there.  The table only explains; libgomp's own
   decides.  It leaves out what a compute construct maps for its own duration.  Thread-safe; never calls libgomp.  */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum
{
  EVERY_DEVICE = -1 /* For variables declared on the device.  */
};

/* What can end a mapping.  */
enum mapping_kind
{
  MAPPED_OTHERWISE,
  MAPPED_BY_OPENACC,
  MAPPED_TO_OWN_MEMORY /* By acc_map_data.  */
};

struct mapping
{
  int device;
  const char *start;
  size_t size;
  const char *construct;
  const void *caller; /* NULL for a declared variable.  */
  enum mapping_kind kind;
  void *pointers[2]; /* Variables that gfortran mapped along with it, into the same block; or NULL.  */
};

/* Nothing changes if the range lies in a known mapping, or if it is IMPLICIT and overlaps one.  */
void present_add (const struct mapping *mapping, bool implicit);
void present_remove (int device, const void *start, size_t size);

/* A mapping that overlaps the range.  */
bool present_find (int device, const void *start, size_t size, struct mapping *found);

/* All mappings of DEVICE, the declared variables first, then by address.  The caller frees them.  */
struct mapping *present_list (int device, size_t *count);
