/* An offloading shared library with a device variable.  It is built several times, with different values of FIRST.  */
#include "scenario.h"

#ifndef FIRST
#define FIRST 100
#endif

int library_step (void);

static int counter = FIRST;
#pragma acc declare copyin(counter)

int
library_step (void)
{
  int result = 0;
#pragma acc serial copyout(result) present(counter)
  result = counter++ * ON_DEVICE;
  return result;
}
