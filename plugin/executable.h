/* executable.h - One code object loaded on one device, with its heap.  It never changes once kernels run.  */
#pragma once
#include "include/gomp-constants.h"
#include "plugin/runtime.h"

struct gcn_device;

struct gcn_executable
{
  struct gcn_device *device;
  const void *elf;
  size_t elf_size;
  void *retagged; /* The copy that was loaded instead, or NULL.  */
  hsa_code_object_reader_t reader;
  hsa_executable_t handle;
  void *heap;
  uint64_t stack_size; /* What GCN_STACK_SIZE was when it was loaded.  */

  /* These follow from the version of the image.  */
  uint32_t arena_size;
  bool low_latency_pool; /* OpenMP teams allocate from whatever local memory they are given.  */
  bool calls_host;       /* The program requires reverse offload.  */
};

struct gcn_kernel
{
  const struct gcn_executable *executable;
  const char *name;
  uint64_t object;
  uint32_t group_size, private_size; /* Bytes for a workgroup and for a lane.  */
  uint32_t argument_size;            /* As declared.  */
  uint32_t vgprs;                    /* 0 if unknown.  */
  uint32_t fixed_dims[GOMP_DIM_MAX]; /* OpenACC sizes that are compiled into the code, or 0.  */
};

/* The SIZE bytes at ELF must last until the executable is unloaded.  After a failure, EXECUTABLE holds nothing.  */
bool gcn_executable_load (struct gcn_executable *executable, struct gcn_device *device, const void *elf, size_t size,
                          struct gcn_error *err);
void gcn_executable_unload (struct gcn_executable *executable);

/* KERNEL keeps NAME.  */
bool gcn_executable_kernel (const struct gcn_executable *executable, const char *name, struct gcn_kernel *kernel,
                            struct gcn_error *err);

/* The device address of a variable, or NULL if there is none.  */
void *gcn_executable_variable (const struct gcn_executable *executable, const char *name);
uint32_t gcn_executable_variable_size (const struct gcn_executable *executable, const char *name);
