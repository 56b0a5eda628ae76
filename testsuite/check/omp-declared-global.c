/* A declared variable is set on the host only.  */
#include "bug.h"

#pragma omp declare target
static double gravity[3];
#pragma omp end declare target

int
main (void)
{
  double *speed = ramp (N);
  gravity[2] = 10;
#pragma omp target update to(gravity) if (PICK(0, 1))
#pragma omp target teams distribute parallel for map(speed[0 : N])
  for (int i = 0; i < N; i++)
    speed[i] += gravity[i % 3]; /* stale-read: gravity */
  return speed[2] != 12;
}
