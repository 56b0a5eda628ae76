/* fit.h - Match code objects to devices: choose the XNACK mode, explain a misfit, and retag what a related processor
   can run.  */
#pragma once
#include "common/images.h"

struct gcn_device;

/* What the images that are loaded so far ask of a device.  */
struct gcn_demand
{
  const struct gcn_arch *arch; /* The first image's, or NULL.  */
  enum gcn_feature xnack;      /* On or off if some image insists.  */
};

struct gcn_demand gcn_demand_of_process (void);

/* Read the modes from the name of an HSA ISA, such as "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-".  */
enum gcn_feature gcn_isa_feature (const char *isa_name, const char *feature);

bool gcn_fit_check (const struct gcn_device *device, const struct gcn_code_object *object, struct gcn_error *err);

/* A copy of OBJECT, which fits DEVICE, that names the device's own processor; or NULL if it does already.  */
void *gcn_fit_retag (const struct gcn_device *device, const struct gcn_code_object *object);
