/* omp-directives.c - Forward OpenMP's device directives.  */
#include "libgomp-shim/check/check.h"

#define OMP_DIRECTIVE(construct, flags, depend, ...)                                                                   \
  DIRECTIVE (construct, device, WITH_CLAUSES, .async = acc_async_sync, .nowait = (flags) & GOMP_TARGET_FLAG_NOWAIT,    \
             .may_run_tasks = (depend) != NULL, __VA_ARGS__)

/* The checker has its say on nowait and depend now, and again at the end of the block.  */
#define CHECK_TASK(is_region)                                                                                          \
  __attribute__ ((cleanup (check_task_end), unused)) struct check_task task                                            \
      = checking () ? check_task_begin (&flags, &depend, is_region) : (struct check_task){ 0 }

static THREAD_LOCAL struct data_region *data_regions;

void
GOMP_target_ext (int device, void (*region) (void *), CLAUSE_PARAMETERS, unsigned flags, void **depend, void **args)
{
  CHECK_TASK (true);
  static const struct construct construct = { "omp target", CONSTRUCT_COMPUTE };
  struct directive directive = OMP_DIRECTIVE (&construct, flags, depend, .region = region);
  directive_enter (&directive);
  libgomp ()->GOMP_target_ext (device, region, CLAUSES_OF (directive), flags, depend, args);
  directive_leave (&directive);
}

void
GOMP_target_data_ext (int device, CLAUSE_PARAMETERS)
{
  static const struct construct construct = { "omp target data", CONSTRUCT_MAPS };
  struct directive directive = OMP_DIRECTIVE (&construct, 0, NULL);
  directive_enter (&directive);
  libgomp ()->GOMP_target_data_ext (device, CLAUSES_OF (directive));
  directive_leave (&directive);
  data_region_push (&data_regions, &directive);
}

void
GOMP_target_end_data (void)
{
  data_region_end (&data_regions, libgomp ()->GOMP_target_end_data);
}

/* libgomp defers these two only if they have dependences.  */

void
GOMP_target_update_ext (int device, CLAUSE_PARAMETERS, unsigned flags, void **depend)
{
  CHECK_TASK (false);
  static const struct construct construct = { "omp target update", CONSTRUCT_UPDATES };
  struct directive directive = OMP_DIRECTIVE (&construct, depend ? flags : 0, depend);
  directive_enter (&directive);
  libgomp ()->GOMP_target_update_ext (device, CLAUSE_ARGUMENTS, flags, depend);
  directive_leave (&directive);
}

void
GOMP_target_enter_exit_data (int device, CLAUSE_PARAMETERS, unsigned flags, void **depend)
{
  CHECK_TASK (false);
  static const struct construct entering = { "omp target enter data", CONSTRUCT_MAPS },
                                exiting = { "omp target exit data", CONSTRUCT_UNMAPS };
  struct directive directive
      = OMP_DIRECTIVE (flags & GOMP_TARGET_FLAG_EXIT_DATA ? &exiting : &entering, depend ? flags : 0, depend);
  directive_enter (&directive);
  libgomp ()->GOMP_target_enter_exit_data (device, CLAUSES_OF (directive), flags, depend);
  directive_leave (&directive);
}
