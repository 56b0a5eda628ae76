#include "plugin/grid.h"

#include "plugin/device.h"
#include "plugin/libgomp.h"
#include "plugin/worker-count.h"

#include <string.h>
#include <sys/param.h>

#define MAX_WAVES 16
#define SIMDS_PER_UNIT 4

/* The defaults fill a compute unit as GCC's do, which were tuned on hardware.  */
#define OPENACC_WAVES_PER_UNIT 32
#define OPENACC_WORKERS 8

/* For a num_teams clause that only the region can evaluate.  Teams beyond its value end at once.  */
#define TEAMS_FOR_UNKNOWN_CLAUSE 64

static uint32_t
max_waves (const struct gcn_kernel *kernel)
{
  const uint32_t per_simd = gcn_arch_waves_per_simd (kernel->executable->device->arch, kernel->vgprs);
  return MIN (SIMDS_PER_UNIT * MAX (per_simd, 1), MAX_WAVES);
}

static uint32_t
first_set (uint64_t a, uint64_t b, uint64_t c)
{
  const uint64_t later = b ? b : c;
  return (uint32_t)MIN (a ? a : later, INT32_MAX);
}

/* Positive if the construct gives it, 0 if not, and negative if only the region knows.  */
static intptr_t
target_setting (void *const *args, intptr_t wanted)
{
  while (args && *args)
    {
      const intptr_t word = (intptr_t)*args++;
      const intptr_t value
          = word & GOMP_TARGET_ARG_SUBSEQUENT_PARAM ? (intptr_t)*args++ : word >> GOMP_TARGET_ARG_VALUE_SHIFT;
      if ((word & GOMP_TARGET_ARG_DEVICE_MASK) == GOMP_TARGET_ARG_DEVICE_ALL
          && (word & GOMP_TARGET_ARG_ID_MASK) == wanted)
        return value;
    }
  return 0;
}

struct gcn_grid
gcn_grid_for_openmp (const struct gcn_kernel *kernel, void *const *args)
{
  const struct gcn_device *device = kernel->executable->device;
  /* Without a list, the region may have no teams construct, and each further team would repeat its body.  */
  const intptr_t teams = args ? target_setting (args, GOMP_TARGET_ARG_NUM_TEAMS) : 1;
  const intptr_t threads = target_setting (args, GOMP_TARGET_ARG_THREAD_LIMIT);
  /* GCC's plugin does this to work around a fault of Vega 10 cards.  */
  const uint32_t default_threads = strcmp (device->arch->name, "gfx900") == 0 ? 4 : MAX_WAVES;
  const uint32_t wanted_threads
      = threads < 0 ? MAX_WAVES : first_set ((uint64_t)threads, gcn_options.threads, default_threads);
  const uint32_t wanted_teams = first_set ((uint64_t)MAX (teams, 0), gcn_options.teams, device->compute_units);
  return (struct gcn_grid){ .teams = MAX (wanted_teams, teams < 0 ? TEAMS_FOR_UNKNOWN_CLAUSE : 1),
                            .threads = MIN (wanted_threads, max_waves (kernel)),
                            .openmp = true,
                            .teams_requested = teams > 0 };
}

static uint32_t
openacc_size (const struct gcn_kernel *kernel, const unsigned *dims, unsigned axis, uint64_t setting)
{
  const uint32_t given = kernel->fixed_dims[axis] ? kernel->fixed_dims[axis] : dims[axis];
  return given ? given : first_set ((uint64_t)gcn_libgomp.acc_default_dim (axis), setting, 0);
}

bool
gcn_grid_for_openacc (const struct gcn_kernel *kernel, const unsigned dims[GOMP_DIM_MAX], struct gcn_grid *grid,
                      struct gcn_error *err)
{
  const uint32_t limit = max_waves (kernel);
  const uint32_t device_waves = kernel->executable->device->compute_units * OPENACC_WAVES_PER_UNIT;
  const uint32_t gangs = openacc_size (kernel, dims, GOMP_DIM_GANG, gcn_options.teams);
  uint32_t workers = openacc_size (kernel, dims, GOMP_DIM_WORKER, gcn_options.threads);
  if (gangs > INT32_MAX || workers > INT32_MAX)
    return gcn_fail (err, "%s asks for %d gangs of %d workers, but both numbers must be positive", kernel->name,
                     (int32_t)gangs, (int32_t)workers);
  if (kernel->fixed_dims[GOMP_DIM_WORKER] > limit && !gcn_kernel_reads_worker_count (kernel))
    return gcn_fail (
        err,
        "%s is compiled for %u workers, but its %u vector registers allow only %u; lower num_workers, or remove it",
        kernel->name, workers, kernel->vgprs, limit);

  if (workers == 0)
    workers = gangs ? MAX (device_waves / gangs, 1) : OPENACC_WORKERS;
  workers = MIN (workers, limit);
  *grid = (struct gcn_grid){ .teams = gangs ? gangs : device_waves / workers,
                             .threads = workers,
                             .teams_requested = gangs > 0 };
  return true;
}
