/* libgomp.h - The libgomp that loaded the plugin: its generation, and the functions that it offers to plugins.  */
#pragma once
#include "common/error.h"

struct gcn_libgomp_generation
{
  unsigned gcc;
  unsigned interface;               /* What GOMP_OFFLOAD_version must answer.  */
  const char *marker, *marker_node; /* A symbol that this generation was the first to export.  */
  bool supported;
};

struct gcn_libgomp
{
  const struct gcn_libgomp_generation *generation;
  void (*target_task_completion) (void *task);
  int (*acc_default_dim) (unsigned axis);
  void *(*goacc_thread) (void);
  void (*goacc_profiling_dispatch) (void *prof_info, void *event_info, void *api_info);
};

extern struct gcn_libgomp gcn_libgomp;

/* Bind to the libgomp whose code holds the address CALLER.  */
bool gcn_libgomp_bind (const void *caller, struct gcn_error *err);

/* Whether the address CALLER lies in the code that runs a target region without "nowait".  */
bool gcn_libgomp_in_blocking_target (const void *caller);

bool gcn_libgomp_has_other_devices (void);
