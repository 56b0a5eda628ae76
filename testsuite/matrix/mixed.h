/* mixed.h - A counter on the device.  Each file that includes this has its own, in its own image.  */
#pragma once
#include "check.h"
#include <omp.h>

static int counter;
#pragma omp declare target(counter)

static inline int
add_on_device (int amount)
{
  int total = 0, on_host = 1;
#pragma omp target map(from : total, on_host)
  {
    on_host = omp_is_initial_device ();
    total = counter += amount;
  }
  CHECK (!on_host && counter == 0);
  return total;
}

extern const int library_gcc_version;
int library_add (int amount);
