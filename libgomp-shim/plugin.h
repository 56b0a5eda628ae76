/* plugin.h - What the shim asks of the GCN plugin directly, because libgomp has no call for it.  */
#pragma once
#include "common/shim-hooks.h"

/* Each is NULL if the plugin that libgomp loaded lacks it.  They take the plugin's device numbers.  */
struct plugin
{
  const char *(*get_uid) (int device);
  int (*is_accessible) (int device, const void *address, size_t size);
  __typeof__ (gcn_plugin_redirect_download) *redirect_download;
  __typeof__ (gcn_plugin_trim) *trim;
  __typeof__ (gcn_plugin_is_open) *is_open;
};

const struct plugin *plugin (void);

/* The plugin's number for DEVICE; negative for the host and for other vendors' devices.  */
int plugin_device (int device);
