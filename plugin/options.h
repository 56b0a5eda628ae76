/* options.h - The plugin's settings.  They are read when libgomp first asks for devices, and never change.  */
#pragma once
#include "common/hsa-library.h"

#define GCN_MAX_QUEUES 16
#define GCN_UNSET UINT64_MAX

struct gcn_options
{
  enum gcn_device_kind device_kind;
  bool debug;
  bool suppress_host_fallback;
  uint64_t teams, threads; /* For sizes that the program leaves open; 0 lets the plugin choose.  */
  uint64_t heap_size;
  uint64_t stack_size; /* Of a wave; 0 takes the default.  */
  uint64_t arena_size;
  uint64_t low_latency_size; /* 0 shares out the compute unit's local memory.  */
  uint64_t queues;
  uint64_t cache_size; /* GCN_UNSET derives it from the size of the device.  */
  uint64_t pin_threshold;
};

extern struct gcn_options gcn_options;

bool gcn_options_read (struct gcn_error *err);

/* GCN_STACK_SIZE as it is now, or 0: an image that was built with -mstack-size sets it when it is loaded.  */
bool gcn_options_stack_size (uint64_t *size, struct gcn_error *err);
