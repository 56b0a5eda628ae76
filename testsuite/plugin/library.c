/* An offloading shared library with a device variable.  It is built several times, with different values of FIRST.  */
#include "scenario.h"

#ifndef FIRST
#define FIRST 100
#endif

int library_step (void);

static int counter = FIRST;
#pragma acc declare copyin(counter)
#pragma omp declare target(counter)

/* This links in the block of settings, which libgomp 13 and later can keep for only one image.  */
#ifdef _OPENMP
#define ON_THIS_DEVICE(number) (omp_get_device_num () == (number) && ON_DEVICE)
#else
#define ON_THIS_DEVICE(number) ((number) >= 0 && ON_DEVICE)
#endif

int
library_step (void)
{
  int result = 0;
  const int number = omp_get_default_device ();
#pragma omp target map(from : result) thread_limit(1)
#pragma acc serial copyout(result) present(counter)
  result = counter++ * ON_THIS_DEVICE (number);
  return result;
}
