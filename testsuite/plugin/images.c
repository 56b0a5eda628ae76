/* An OpenMP program and offloading libraries on one device.  The arguments are a scenario and two libraries.  */
#include "layer.h"
#include "scenario.h"

#include <omp.h>
#include <unistd.h>

static char **libraries;
static const struct layer *layer;

static int counter = 1;
static int *cell;
#pragma omp declare target(counter, cell)

/* The count lives partly in a variable and partly on the heap.  */
static int
program_step (void)
{
  int result = 0;
  const int number = omp_get_default_device ();
#pragma omp target map(from : result) thread_limit(1)
  {
    if (!cell)
      cell = calloc (1, sizeof *cell);
    result = (counter++ + 10 * (*cell)++) * (ON_DEVICE && omp_get_device_num () == number);
  }
  return result;
}

static void *
open_library (int index)
{
  void *library = dlopen (libraries[index], RTLD_NOW);
  CHECK (library);
  return library;
}

static int
step (void *library)
{
  return ((int (*) (void))dlsym (library, "library_step")) ();
}

static void
side_by_side (void)
{
  void *early = open_library (0);
  CHECK (program_step () == 1 && step (early) == 100);
  void *late = open_library (1);
  CHECK (step (late) == 200 && step (early) == 101 && program_step () == 12);
  CHECK (dlclose (early) == 0);
  CHECK (step (late) == 201 && program_step () == 23 && step (open_library (0)) == 100);
}

static long
resident_kibibytes (void)
{
  char line[128];
  FILE *file = fopen ("/proc/self/statm", "r");
  CHECK (file && fgets (line, sizeof line, file) && fclose (file) == 0);
  return strtol (strchr (line, ' '), NULL, 10) * (sysconf (_SC_PAGESIZE) / 1024);
}

static void
reload (int rounds)
{
  for (int round = 0; round < rounds; round++)
    {
      void *library = open_library (0);
      CHECK (step (library) == 100 && dlclose (library) == 0);
    }
}

static void
reloading_does_not_grow (void)
{
  CHECK (program_step () == 1);
  reload (50);
  const long resident = resident_kibibytes ();
  const size_t available = acc_get_property (0, acc_device_radeon, acc_property_free_memory);
  const uint64_t allocations = layer->calls ("amd_memory_pool_allocate"), signals = layer->calls ("signal_create");
  reload (1000);
  printf ("grew by %ld KiB\n", resident_kibibytes () - resident);
  CHECK (acc_get_property (0, acc_device_radeon, acc_property_free_memory) == available);
  CHECK (layer->calls ("amd_memory_pool_allocate") == allocations && layer->calls ("signal_create") == signals);
  CHECK (layer->calls ("executable_create_alt") == layer->calls ("executable_destroy") + 1);
  CHECK (resident_kibibytes () - resident < 2048 && program_step () == 12);
}

static void
misfit (void)
{
  CHECK (program_step () == 1);
  open_library (0);
}

int
main (int argc, char **argv)
{
  libraries = argv + 2;
  if (strcmp (argv[1], "reloading_does_not_grow") == 0)
    layer = layer_insert ();
  /* libgomp does not let OpenACC start on a device that OpenMP has started.  */
  acc_init (acc_device_radeon);
  return RUN_SCENARIOS (argc, argv, SCENARIO (side_by_side), SCENARIO (reloading_does_not_grow), SCENARIO (misfit));
}
