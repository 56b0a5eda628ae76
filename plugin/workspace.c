#include "plugin/workspace.h"

#include "plugin/device.h"
#include "plugin/report.h"

#include <stdatomic.h>
#include <sys/param.h>

/* Kernels compute offsets in 32 bits, and an arena's with a sign.  */
#define MAX_ARENA_BYTES (UINT64_C (1) << 31)
#define MAX_STACK_BYTES (UINT64_C (1) << 32)

/* Queued launches must leave the program room for its data.  */
#define SHARE_OF_DEVICE 8

static bool
allocate (struct gcn_workspace *workspace, struct gcn_device *device, uint64_t teams, uint32_t threads,
          struct gcn_error *err)
{
  workspace->arena_bytes = teams * workspace->arena_size;
  workspace->stack_bytes = teams * threads * workspace->stack_size;
  device->launches.workspace_bytes += workspace->arena_bytes + workspace->stack_bytes;
  if (workspace->arena_bytes)
    workspace->arenas = gcn_memory_alloc (device, workspace->arena_bytes, "team arenas", err);
  if (workspace->stack_bytes)
    workspace->stacks = gcn_memory_alloc (device, workspace->stack_bytes, "stacks", err);
  if ((workspace->arenas || !workspace->arena_bytes) && (workspace->stacks || !workspace->stack_bytes))
    return true;
  gcn_workspace_release (workspace, device);
  return false;
}

static void
lower_teams (const struct gcn_kernel *kernel, struct gcn_grid *grid, uint32_t teams, uint64_t team_bytes)
{
  static atomic_bool warned;
  if (teams < grid->teams && grid->teams_requested && !atomic_exchange (&warned, true))
    gcn_say ("warning: %s asks for %u %s, but gets %u, as each needs %llu KiB for its arena and stacks", kernel->name,
             grid->teams, grid->openmp ? "teams" : "gangs", teams, (unsigned long long)team_bytes / 1024);
  grid->teams = teams;
}

/* Both standards let a number of teams or gangs be lowered, but one that is compiled in cannot be.  */
enum gcn_state
gcn_workspace_create (struct gcn_workspace *workspace, const struct gcn_kernel *kernel, struct gcn_grid *grid,
                      struct gcn_error *err)
{
  const uint64_t team_stacks = (uint64_t)grid->threads * workspace->stack_size;
  const uint64_t team_bytes = workspace->arena_size + team_stacks;
  const uint64_t least = !grid->openmp && kernel->fixed_dims[GOMP_DIM_GANG] ? grid->teams : 1;
  const struct gcn_device *device = kernel->executable->device;
  const uint64_t held = device->launches.workspace_bytes;
  if (team_bytes > 0 && held > device->memory.size / SHARE_OF_DEVICE)
    return GCN_PENDING;
  uint64_t teams = grid->teams;
  if (workspace->arena_size)
    teams = MIN (teams, MAX_ARENA_BYTES / workspace->arena_size);
  if (team_stacks)
    teams = MIN (teams, MAX_STACK_BYTES / team_stacks);
  for (; teams >= least; teams = teams * 7 / 8)
    if (allocate (workspace, kernel->executable->device, teams, grid->threads, err))
      {
        lower_teams (kernel, grid, (uint32_t)teams, team_bytes);
        return GCN_DONE;
      }
    else if (held > 0)
      return GCN_PENDING;
  gcn_fail (err,
            "%s needs %llu times %llu KiB for stacks and arenas, more than device %d has free or its code can address; "
            "lower num_gangs, GCN_STACK_SIZE or GCN_TEAM_ARENA_SIZE",
            kernel->name, (unsigned long long)least, (unsigned long long)team_bytes / 1024, device->number);
  return GCN_FAILED;
}

bool
gcn_workspace_borrow (struct gcn_workspace *workspace, const struct gcn_workspace *other, const struct gcn_grid *grid)
{
  const uint64_t arena_bytes = (uint64_t)grid->teams * workspace->arena_size;
  const uint64_t stack_bytes
      = (uint64_t)grid->teams * MIN ((uint64_t)grid->threads * workspace->stack_size, UINT32_MAX);
  if (arena_bytes > other->arena_bytes || stack_bytes > other->stack_bytes)
    return false;
  *workspace = (struct gcn_workspace){ workspace->arena_size, workspace->stack_size, other->arenas,
                                       other->stacks,         other->arena_bytes,    other->stack_bytes };
  return true;
}

void
gcn_workspace_disown (struct gcn_workspace *workspace)
{
  *workspace = (struct gcn_workspace){ .arena_size = workspace->arena_size, .stack_size = workspace->stack_size };
}

void
gcn_workspace_release (struct gcn_workspace *workspace, struct gcn_device *device)
{
  if (workspace->arenas)
    gcn_memory_free (&device->memory, workspace->arenas, NULL);
  if (workspace->stacks)
    gcn_memory_free (&device->memory, workspace->stacks, NULL);
  device->launches.workspace_bytes -= workspace->arena_bytes + workspace->stack_bytes;
  gcn_workspace_disown (workspace);
}
