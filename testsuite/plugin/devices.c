/* Print how many devices there are, and where a region runs.  */
#include "layer.h"
#include "scenario.h"

#include <omp.h>

static int mark;
#pragma omp declare target(mark)

static void
openmp (void)
{
  int number = -1;
#pragma omp target map(number) thread_limit(1)
  number = ON_DEVICE ? omp_get_device_num () : -1;
  printf ("device %d of %d\n", number, omp_get_num_devices ());
}

static void
openacc (void)
{
  int on_device = 0;
#pragma acc serial copy(on_device)
  on_device = ON_DEVICE;
  printf ("device %d of %d\n", on_device ? acc_get_device_num (acc_device_radeon) : -1,
          acc_get_num_devices (acc_device_radeon));
}

static void
opened_when_used (void)
{
  const struct layer *layer = layer_insert ();
  const int count = omp_get_num_devices ();
  CHECK (layer->calls ("amd_memory_pool_allocate") == 0);
  for (int device = count - 1; device >= 0; device--)
    {
      const uint64_t opened = (uint64_t)(count - 1 - device);
      CHECK (layer->calls ("queue_create") == opened && layer->calls ("executable_create_alt") == opened);
#pragma omp target device(device) thread_limit(1)
      mark += (10 + omp_get_device_num ()) * ON_DEVICE;
    }
  for (int device = 0; device < count; device++)
    {
#pragma omp target update device(device) from(mark)
      printf ("%d ", mark);
    }
}

static void
runtime_fails (void)
{
  layer_insert ()->refuse ("init", 0, 1);
  openmp ();
}

int
main (int argc, char **argv)
{
  return RUN_SCENARIOS (argc, argv, SCENARIO (openmp), SCENARIO (openacc), SCENARIO (opened_when_used),
                        SCENARIO (runtime_fails));
}
