/* registry.h - The offload images that the program and its libraries have registered with libgomp.  */
#pragma once
#include <stdbool.h>

/* Whether REGION was compiled for devices of TYPE, an acc_device_t.  */
bool registry_has_region (void (*region) (void *), int type);
