/* bug.h - Each program here has one bug, unless it is built with -DFIXED.  It ends with status 0 if its result is
 * right.
 */
#pragma once
#include <omp.h>
#include <openacc.h>
#include <stdlib.h>

#ifdef FIXED
#define PICK(wrong, right) right
#else
#define PICK(wrong, right) wrong
#endif

enum
{
  N = 4096
};

/* 0, 1, 2 and so on.  */
static inline double *
ramp (int count)
{
  double *values = malloc (count * sizeof *values);
  for (int i = 0; i < count; i++)
    values[i] = i;
  return values;
}
