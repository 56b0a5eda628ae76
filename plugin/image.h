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

/* Store in *TABLE, for the caller to free, a range for each kernel, each variable and the device number.  A kernel's
   range starts at its struct gcn_kernel.  Returns their number, or -1.  */
int gcn_image_load (struct gcn_device *device, unsigned version, const void *descriptor,
                    struct gcn_address_range **table, struct gcn_error *err);

/* No launch may be using the image.  */
bool gcn_image_unload (struct gcn_device *device, const void *descriptor, struct gcn_error *err);

/* Run the destructors of all images, newest first, but leave them loaded.  */
bool gcn_images_finish (struct gcn_device *device, struct gcn_error *err);
