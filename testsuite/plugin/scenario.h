/* scenario.h - What the plugin's test programs share.  Linking an OpenMP program is slow, so each holds several
   scenarios.  An image is either OpenMP or OpenACC, so a source with both kinds of directive is built twice.  */
#pragma once
#include "check.h"

#include <omp.h>
#include <openacc.h>
#include <stdbool.h>
#include <string.h>

struct scenario
{
  const char *name;
  void (*run) (void);
};

/* clang-format off */
#define SCENARIO(function) { #function, function }
#ifdef _OPENMP
#define OPENMP_ONLY(function) SCENARIO (function)
#define OPENACC_ONLY(function) { "", function }
#else
#define OPENMP_ONLY(function) { "", function }
#define OPENACC_ONLY(function) SCENARIO (function)
#endif
/* clang-format on */
#define RUN_SCENARIOS(argc, argv, ...)                                                                                 \
  run_scenarios (argc, argv, (const struct scenario[]){ __VA_ARGS__, { NULL, NULL } })

/* Run the scenario that the first argument names, or else all in turn.  */
static inline int
run_scenarios (int argc, char **argv, const struct scenario *scenarios)
{
  bool found = false;
  for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
    if (argc < 2 ? scenario->name[0] != 0 : strcmp (argv[1], scenario->name) == 0)
      {
        if (argc < 2)
          fprintf (stderr, "running %s\n", scenario->name);
        scenario->run ();
        found = true;
      }
  CHECK (found);
  return 0;
}

/* 1 in a region that runs on an AMD device, 0 on the host.  */
#ifdef _OPENMP
#define ON_DEVICE (!omp_is_initial_device ())
#else
#define ON_DEVICE (acc_on_device (acc_device_radeon) != 0)
#endif

/* The number of OpenACC gangs (axis 0) or workers (axis 1).  */
#ifdef _OPENACC
#define EXTENT(axis) __builtin_goacc_parlevel_size (axis)
#else
#define EXTENT(axis) 1
#endif

/* For kernels that wait for each other, or for the host.  */
#define RAISE(flag) __atomic_store_n (flag, 1, __ATOMIC_SEQ_CST)
#define AWAIT(flag) while (__atomic_load_n (flag, __ATOMIC_SEQ_CST) == 0)

/* Hold up an OpenACC queue with a kernel that runs until the gate is opened.  */
static inline int *
close_gate (int queue)
{
  int *gate = acc_malloc (sizeof *gate);
  CHECK (gate);
  acc_memcpy_to_device (gate, &(int){ 0 }, sizeof *gate);
#pragma acc serial deviceptr(gate) async(queue)
  AWAIT (gate);
  return gate;
}

static inline void
open_gate (int *gate)
{
  /* A new thread has no current device.  */
  acc_set_device_num (0, acc_device_radeon);
  acc_memcpy_to_device (gate, &(int){ 1 }, sizeof *gate);
}
