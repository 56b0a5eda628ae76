/* Kernels that wait for what the checker holds back, as the argument says, and then one with a bug.  */
#include "check.h"

#include <omp.h>
#include <openacc.h>
#include <string.h>

static int flags[2];

#define AWAIT(flag)                                                                                                    \
  while (!__atomic_load_n (&(flag), __ATOMIC_ACQUIRE))                                                                 \
  continue
#define RAISE(flag) __atomic_store_n (&(flag), 1, __ATOMIC_RELEASE)

#ifdef _OPENACC
static void
wait_in_kernel (const char *awaited)
{
  if (strcmp (awaited, "team") == 0)
    {
#pragma acc parallel loop gang num_gangs(2) copy(flags)
      for (int i = 0; i < 2; i++)
        {
          RAISE (flags[i]);
          AWAIT (flags[!i]);
        }
      return;
    }
#pragma acc data copyin(flags)
  {
#pragma acc serial async(1)
    {
      AWAIT (flags[0]);
      flags[1] = 1;
    }
#pragma acc update self(flags[1 : 1]) async(1)
    flags[0] = 1;
    if (strcmp (awaited, "host") == 0)
      acc_update_device (flags, sizeof *flags);
    else
#pragma acc serial async(2)
      RAISE (flags[0]);
#pragma acc wait
  }
}
#else
static void
wait_in_kernel (const char *awaited)
{
#pragma omp target data map(to : flags)
  {
    if (strcmp (awaited, "host") == 0)
      {
#pragma omp target nowait depend(out : flags[1])
        {
          AWAIT (flags[0]);
          flags[1] = 1;
        }
#pragma omp target update from(flags[1 : 1]) nowait depend(in : flags[1])
        flags[0] = 1;
#pragma omp target update to(flags[0 : 1])
#pragma omp taskwait
      }
    else
#pragma omp parallel num_threads(2)
      {
        if (omp_get_thread_num () == 0)
          {
#pragma omp target
            {
              RAISE (flags[1]);
              AWAIT (flags[0]);
            }
          }
        else
          {
            while (!flags[1])
              {
#pragma omp target update from(flags[1 : 1])
              }
            flags[0] = 1;
#pragma omp target update to(flags[0 : 1])
          }
      }
  }
}
#endif

int
main (int argc, char **argv)
{
  CHECK (argc == 2);
  wait_in_kernel (argv[1]);
  CHECK (flags[0] && flags[1]);
  int *later = calloc (argc + 1, sizeof *later);
#pragma acc serial copy(later[0 : argc])
#pragma omp target map(later[0 : argc])
  later[argc] = 1;
  free (later);
  puts ("finished");
}
