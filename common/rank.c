#include "common/rank.h"

#include "common/settings.h"

#include <limits.h>
#include <stddef.h>

static int
first_set (const char *const *names)
{
  struct gcn_error ignored;
  uint64_t rank = UINT64_MAX;
  for (; *names && rank == UINT64_MAX; names++)
    gcn_setting_number (*names, 0, INT_MAX, &rank, &ignored);
  return rank == UINT64_MAX ? -1 : (int)rank;
}

/* Slurm's variables come last: every rank that mpirun starts inside a batch job inherits the same values.  */

int
gcn_world_rank (void)
{
  return first_set (
      (const char *const[]){ "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID", NULL });
}

int
gcn_local_rank (void)
{
  return first_set ((const char *const[]){ "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                           "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL });
}
