/* Features of GCC 13 and 14; newer.exp runs those that the compiler has.  */
#include "scenario.h"

#if __GNUC__ >= 13
#pragma omp requires reverse_offload unified_address
#endif

/* GCC 14's plugin cannot load a GCC 13 image that has a variable.  */
static int variable = 5;
#pragma omp declare target(variable)

static int host_calls;

static void
on_host (int *value)
{
  CHECK (omp_is_initial_device ());
  printf ("host %d\n", *value);
  *value += ++host_calls;
}

static void
reverse_offload (void)
{
  for (int deferred = 0; deferred < 2; deferred++)
    {
      int result = 0, other = 1;
      host_calls = 0;
#pragma omp task if (0) final(!deferred) shared(result, other)
      {
#pragma omp target map(result, other) thread_limit(1) nowait
        {
          int value = variable * ON_DEVICE;
          for (int i = 0; i < 2; i++)
            {
              printf ("device %d\n", value);
#pragma omp target device(ancestor : 1) map(tofrom : value)
              on_host (&value);
            }
          result = other = value;
        }
#pragma omp taskwait
      }
      CHECK (result == 8 && other == 8);
    }
}

static void
control_variables (void)
{
  int teams = 0, limit = 0, number = -1;
#pragma omp target teams device(omp_get_default_device()) map(teams)
  teams = omp_get_num_teams ();
#pragma omp target map(limit, number) thread_limit(1)
  {
    limit = omp_get_teams_thread_limit ();
    number = ON_DEVICE ? omp_get_device_num () : -1;
  }
  printf ("device %d: %d teams, limit %d\n", number, teams, limit);
}

static int
twice (int value)
{
  return 2 * value * ON_DEVICE;
}
#if __GNUC__ >= 14
#pragma omp declare target enter(twice) indirect
#endif

static void
indirect_call (void)
{
  int (*volatile function) (int) = twice;
  int result = 0;
#pragma omp target map(result) firstprivate(function) thread_limit(1)
  result = function (21);
  CHECK (result == 42);
}

static void
low_latency (void)
{
  int largest = 0;
#pragma omp target map(largest) thread_limit(1)
  {
    const omp_alloctrait_t traits[] = { { omp_atk_fallback, omp_atv_null_fb }, { omp_atk_access, omp_atv_cgroup } };
    const omp_allocator_handle_t allocator = omp_init_allocator (omp_low_lat_mem_space, 2, traits);
    for (int size = 1024; size <= 1 << 20; size *= 2)
      {
        void *block = omp_alloc ((size_t)size, allocator);
        largest = block ? size * ON_DEVICE : largest;
        omp_free (block, allocator);
      }
  }
  printf ("largest %d\n", largest);
}

int
main (int argc, char **argv)
{
  return RUN_SCENARIOS (argc, argv, SCENARIO (reverse_offload), SCENARIO (control_variables), SCENARIO (indirect_call),
                        SCENARIO (low_latency));
}
