/* libgomp.h - The libgomp that loaded the plugin: its generation, and the functions that it offers to plugins.  */
#pragma once
#include "common/error.h"

#include <stdint.h>

struct gcn_libgomp_generation
{
  unsigned gcc;
  const char *marker;     /* A symbol version that this generation was the first to define.  */
  unsigned interface;     /* What GOMP_OFFLOAD_version must answer; 0 if the plugin does not know.  */
  unsigned features;      /* Of enum gcn_libgomp_feature.  */
  unsigned settings_size; /* Of the block in which it tells an image the device's number and settings.  */
};

enum gcn_libgomp_feature
{
  GCN_PASSES_REQUIREMENTS = 1,  /* To get_num_devices.  It also enforces OMP_TARGET_OFFLOAD=mandatory itself.  */
  GCN_BUILDS_OPENACC_TABLE = 2, /* On the device, as for OpenMP.  */
  GCN_HAS_REVERSE_OFFLOAD = 4,  /* A fifth argument of load_image.  */
  GCN_HAS_INDIRECT_CALLS = 8,   /* A sixth.  */
  GCN_CAN_SHARE_MEMORY = 16     /* It stops copying if the program requires unified shared memory.  */
};

struct gcn_libgomp
{
  const struct gcn_libgomp_generation *generation;
  int first_device; /* OpenMP's number for our device 0.  */
  void (*target_task_completion) (void *task);
  int (*acc_default_dim) (unsigned axis);
  void *(*goacc_thread) (void);
  void (*goacc_profiling_dispatch) (void *prof_info, void *event_info, void *api_info);
  /* The last three are null: their meaning differs between generations.  */
  void (*target_rev) (uint64_t function, uint64_t count, uint64_t addresses, uint64_t sizes, uint64_t kinds, int device,
                      void *, void *, void *);
};

extern struct gcn_libgomp gcn_libgomp;

/* Bind to the libgomp whose code holds the address CALLER.  */
bool gcn_libgomp_bind (const void *caller, struct gcn_error *err);

/* Whether the address CALLER lies in the code that runs a target region without "nowait".  */
bool gcn_libgomp_in_blocking_target (const void *caller);

bool gcn_libgomp_has (enum gcn_libgomp_feature feature);

/* How many devices of other plugins come before ours, for a program with these REQUIREMENTS.  */
int gcn_libgomp_other_devices (unsigned requirements);
