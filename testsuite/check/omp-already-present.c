/* map(to:) copies nothing, as the array is present.  */
#include "bug.h"

int
main (void)
{
  double *x = ramp (N), first = 0;
#pragma omp target enter data map(to : x[0 : N])
  x[0] = 7;
#pragma omp target update to(x[0 : N]) if (PICK(0, 1))
#pragma omp target map(to : x[0 : N]) map(from : first)
  first = x[0]; /* stale-read: x */
#pragma omp target exit data map(delete : x[0 : N])
  return first != 7;
}
