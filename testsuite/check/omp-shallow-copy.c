/* One of a structure's two pointers is forgotten.  */
#include "bug.h"

int
main (void)
{
  struct
  {
    double *mass, *speed;
  } bodies = { ramp (N), ramp (N) };
#pragma omp target teams distribute parallel for map(to : bodies) map(bodies.mass[0 : N])                              \
    PICK(, map(to : bodies.speed[0 : N]))
  for (int i = 0; i < N; i++)
    bodies.mass[i] += bodies.speed[i]; /* host-pointer: bodies.speed */
  return bodies.mass[2] != 4;
}
