/* hsa-library.h - Choose, open and start the HSA runtime, or say why there is no GPU.  Needs only libc.  */
#pragma once
#include "common/arch.h"
#include "common/error.h"

#include <limits.h>

#define GCN_PLUGIN_LIBRARY "libgomp-plugin-gcn.so.1"
#define GCN_SOFT_LIBRARY "libhsa-softgcn.so.1"

enum gcn_device_kind
{
  GCN_DEVICE_GPU,
  GCN_DEVICE_SOFT,
  GCN_DEVICE_AUTO
};

struct gcn_hsa_request
{
  enum gcn_device_kind kind;
  const struct gcn_arch *arch; /* If not NULL, "auto" takes the GPUs only if one of them runs this code.  */
  const char *soft_directory;  /* Where the software device is; NULL means beside the calling library.  */
};

struct gcn_hsa_library
{
  void *handle; /* For dlsym.  */
  bool software;
  char path[PATH_MAX];
};

/* Read GCN_DEVICE; unset means "gpu".  */
bool gcn_device_kind_setting (enum gcn_device_kind *kind, struct gcn_error *err);

/* A quick test that spares a machine without a GPU the loading of ROCr.  */
bool gcn_gpu_possible (struct gcn_error *err);

/* On success hsa_init has been called once, and the runtime has at least one GPU agent whose processor is in the table.
   On failure ERR has the cause and its fix, and no runtime is left started.  */
bool gcn_hsa_open (const struct gcn_hsa_request *request, struct gcn_hsa_library *library, struct gcn_error *err);
