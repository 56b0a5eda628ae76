/* devices.h - List the GPUs, or the software devices.  The runtime is started in a child process, so that it leaves
   nothing behind in this one, even if it crashes.  */
#pragma once
#include "common/hsa-library.h"

enum
{
  MAX_DEVICES = 128,
  HSA_NAME_SIZE = 64
};

struct device
{
  char processor[HSA_NAME_SIZE + 1], product[HSA_NAME_SIZE + 1], uuid[HSA_NAME_SIZE + 1];
  const struct gcn_arch *arch; /* NULL if GCC cannot generate code for it.  */
  uint32_t compute_units, wavefront_size, clock_mhz;
  uint64_t memory;
};

struct device_list
{
  unsigned count; /* If 0, CAUSE says why.  */
  struct gcn_error cause;
  struct gcn_hsa_library library;
  struct device devices[MAX_DEVICES];
};

/* KIND is GCN_DEVICE_GPU or GCN_DEVICE_SOFT.  The list lasts until exit.  */
const struct device_list *devices_list (enum gcn_device_kind kind);

/* The plugin's choice among the devices that run code for ARCH, or any code if that is NULL: the first discrete one, or
   else the first.  NULL, with the cause and its fix, if there is none.  */
const struct device *devices_find (const struct device_list *list, const struct gcn_arch *arch, struct gcn_error *err);

/* Unless the user has chosen a processor for the software device, choose one that runs CODE.  */
void devices_pose_for (const struct gcn_arch *code);
