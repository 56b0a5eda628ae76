/* device.h - The GPUs that the plugin offers.  Finding them only asks questions; a device takes queues and memory once
   it is opened.  The records last as long as the process.  */
#pragma once
#include "common/arch.h"
#include "plugin/copy.h"
#include "plugin/fit.h"
#include "plugin/image.h"
#include "plugin/launch.h"
#include "plugin/memory.h"
#include "plugin/region.h"
#include "plugin/stream.h"

#define GCN_MAX_DEVICES 256

struct gcn_device
{
  int number;
  hsa_agent_t agent;
  hsa_agent_t host; /* The CPU whose memory holds the device's buffers.  */
  const struct gcn_arch *arch;
  enum gcn_feature xnack, sramecc;
  uint32_t compute_units;
  char name[65], vendor[65], uid[65];
  _Atomic bool open;

  struct gcn_memory memory;
  struct gcn_buffer_pool staging[GCN_STAGING_SIZES];
  struct gcn_fence_pool fences;
  struct gcn_queues queues;
  struct gcn_launches launches;
  struct gcn_early_writes early_writes;
  struct gcn_streams streams;
  struct gcn_image_list images;
};

/* Start the runtime and list its GPUs: first those that fit the program, and of those first the discrete ones.  Call it
   once, with the options read.  Returns their number; if that is 0, ERR says why.  */
int gcn_devices_find_for (const struct gcn_demand *demand, struct gcn_error *err);

/* Both return NULL if there is no such device.  */
struct gcn_device *gcn_device_by_number (int number);
struct gcn_device *gcn_device_by_agent (hsa_agent_t agent);

/* Whether this process was forked after the runtime started.  Any HSA call could then crash it.  */
bool gcn_forked (void);

/* False in such a process.  */
bool gcn_devices_usable (struct gcn_error *err);

bool gcn_device_open (struct gcn_device *device, struct gcn_error *err);

/* Give back everything.  The device must hold no image, and its streams must be empty and stopped.  */
void gcn_device_close (struct gcn_device *device);
