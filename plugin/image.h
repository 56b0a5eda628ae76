/* image.h - The images that libgomp hands over: their descriptors, kernels, variables, constructors and destructors.
   libgomp makes these calls one at a time for each device.  */
#pragma once
#include "plugin/executable.h"

#include <sys/queue.h>

/* libgomp's "addr_pair".  */
struct gcn_address_range
{
  uintptr_t start, end;
};

LIST_HEAD (gcn_image_list, gcn_image);

struct gcn_image_request
{
  unsigned version;
  const void *descriptor;
  struct gcn_address_range **ranges;  /* Receives one for each kernel and variable, and one for the settings.  */
  uint64_t **reverse_table;           /* If not NULL, receives each kernel's address as device code knows it.  */
  const uint64_t *indirect_functions; /* The host's addresses of the functions that may be called indirectly.  */
};

/* Returns the number of ranges, or -1.  A kernel's range starts at its struct gcn_kernel.  The caller frees what it
   receives.  */
int gcn_image_load (struct gcn_device *device, const struct gcn_image_request *request, struct gcn_error *err);

/* No launch may be using the image.  */
bool gcn_image_unload (struct gcn_device *device, const void *descriptor, struct gcn_error *err);

/* Run the destructors of all images, newest first, but leave them loaded.  */
bool gcn_images_finish (struct gcn_device *device, struct gcn_error *err);
