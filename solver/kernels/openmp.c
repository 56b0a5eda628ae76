/* openmp.c - A module's way to its device through OpenMP.  */
#include "queue.h"

#include <omp.h>

static bool
select_device (int device)
{
  if (!current_queue || current_device != device)
    {
      uintptr_t address = 0;
#pragma omp target device(device) map(from : address)
      address = omp_is_initial_device () ? 0 : (uintptr_t)&device_queue;
      current_queue = (struct queue *)address;
    }
  current_device = device;
  return current_queue;
}

bool
send_to_device (void *to, const void *from, size_t size)
{
  return omp_target_memcpy (to, from, size, 0, 0, current_device, omp_get_initial_device ()) == 0;
}

/* Regions have ended when they return: libgomp defers them only inside a parallel region.  */
void
wait_for_device (void)
{
}

static void *
allocate (size_t size)
{
  return omp_target_alloc (size, current_device);
}

static void
release (void *memory)
{
  omp_target_free (memory, current_device);
}

static bool
download (void *to, const void *from, size_t size)
{
  return omp_target_memcpy (to, from, size, 0, 0, omp_get_initial_device (), current_device) == 0;
}

const struct device_access device_access = { select_device, finish_tasks, allocate, release, send_to_device, download };
