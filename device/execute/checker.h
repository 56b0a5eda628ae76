/* checker.h - Where device/check/ joins in the running of kernels.  */
#pragma once
#include "device/lift/lift.h"
#include "device/space/space.h"

struct executor;
struct run;
struct wave;

/* Instrumented code reads the shadow of an address at that address plus one of these.  */
#define CHECK_READ_SHADOW (UINT64_C (1) << 62)
#define CHECK_WRITE_SHADOW (UINT64_C (2) << 62)
/* This one is zero where accesses need not be noted for races.  */
#define CHECK_RACE_SHADOW (UINT64_C (3) << 62)

#define CHECK_NO_LANE UINT32_MAX

struct checker
{
  bool one_thread; /* Workgroups must run one after another.  */
  __typeof__ (lift_block) *lift;

  void (*start_run) (const struct run *run);
  void (*end_run) (void);
  void (*start_work) (struct executor *executor);
  void (*start_group) (struct executor *executor);
  void (*pass_barrier) (struct executor *executor);
  void (*destroy) (struct executor *executor);

  /* The mapping of a shadow ADDRESS, for the access at SITE.  False if the access is bad; MAPPING then holds zeros for
     this access only.  It is reported unless LANE is CHECK_NO_LANE.  */
  bool (*find_shadow) (struct wave *wave, uint64_t site, uint64_t address, uint32_t lane, struct mapping *mapping);
};

/* NULL unless the program runs under gcn-run --check.  */
extern const struct checker *checker;
