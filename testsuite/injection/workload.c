/* workload.c - A little of everything that the plugin does, with every result checked.  */
#include "testsuite/injection/injection.h"
#include "testsuite/plugin/scenario.h"

/* Small arrays are staged and left in flight, and a large one is pinned.  A constant cannot be, and goes in pieces.  */
#define SMALL (10 << 10)
#define LARGE (160 << 10)
static int first[SMALL], second[SMALL], third[SMALL], large[LARGE];
static const char constant[(2 << 20) + 1] = { [0] = 1, [2 << 20] = 2 };

static int variable = 5;
#ifdef _OPENMP
#pragma omp declare target(variable)
#else
#pragma acc declare copyin(variable)
#endif

#define EXPECT(condition) ((condition) ? (void)0 : (puts ("false: " #condition), end_trial (EXIT_WRONG_RESULT)))

#ifdef _OPENMP
#define RIGHT_DEVICE(number) (ON_DEVICE && omp_get_device_num () == (number))
#else
#define RIGHT_DEVICE(number) (ON_DEVICE && (number) >= 0)
#endif

static void
blocking_regions (int device)
{
  int sum = 0;
  first[1] = 1, second[2] = 20, third[3] = 300, large[LARGE - 1] = 4000;
#pragma omp target map(to : first, second, third) map(sum) thread_limit(1)
#pragma acc serial copyin(first, second, third) copy(sum)
  sum += (first[1] + second[2] + third[3] + variable) * RIGHT_DEVICE (device);
  EXPECT (sum == 326);
  pass_checkpoint ();

  const char *bytes = constant;
#pragma omp target map(first, large) map(to : bytes[0 : sizeof constant]) thread_limit(1)
#pragma acc serial copy(first, large) copyin(bytes[0 : sizeof constant])
  first[0] = large[0] = (first[1] + large[LARGE - 1] + bytes[0] + bytes[sizeof constant - 1]) * ON_DEVICE;
  EXPECT (first[0] == 4004 && large[0] == 4004);
}

/* These routines leave a failure to the program.  */
static void
memory_routines (int device)
{
  const int host = omp_get_initial_device ();
  char text[] = "there and back", back[sizeof text] = "";
  char *there = omp_target_alloc (2 * sizeof text, device);
  if (!there || omp_target_memcpy (there, text, sizeof text, 0, 0, device, host) != 0
      || omp_target_memcpy (there, there, sizeof text, sizeof text, 0, device, device) != 0
      || omp_target_memcpy (back, there, sizeof text, 0, sizeof text, host, device) != 0)
    end_trial (EXIT_FAILURE);
  EXPECT (strcmp (back, text) == 0);
  omp_target_free (there, device);
}

/* Each queue takes up where the other left off.  */
static void
queued_regions (void)
{
  large[0] = 0;
#pragma omp target enter data map(to : large)
#pragma acc enter data copyin(large) async(0)
  pass_checkpoint ();
  for (int i = 1; i <= 3; i++)
    {
#pragma omp target firstprivate(i) thread_limit(1) nowait depend(inout : large)
#pragma acc serial present(large) firstprivate(i) wait((i + 1) % 2) async(i % 2)
      large[0] = 10 * large[0] + i * ON_DEVICE;
      pass_checkpoint ();
    }
#pragma omp target exit data map(from : large) nowait depend(inout : large)
#pragma acc exit data copyout(large) async(1)
  pass_checkpoint ();
#pragma omp taskwait
#pragma acc wait(1)
  EXPECT (large[0] == 123);
}

void
run_workload (void)
{
#ifdef _OPENACC
  acc_init (acc_device_radeon);
#endif
  const int device = omp_get_num_devices () - 1;
  /* From libgomp 13 on, -1 names the host, which is then used even if offloading is mandatory.  */
  if (device >= 0)
    omp_set_default_device (device);
#ifdef _OPENACC
  acc_set_device_num (device, acc_device_radeon);
#endif
  pass_checkpoint ();
  blocking_regions (device);
  pass_checkpoint ();
  memory_routines (device);
  pass_checkpoint ();
  queued_regions ();
  pass_checkpoint ();
#ifdef _OPENACC
  acc_shutdown (acc_device_radeon);
#endif
}
