/* A counter is mapped "from" and incremented.  */
#include "bug.h"

int
main (void)
{
  int count = 0;
#pragma omp target map(PICK(from, tofrom) : count)
  count += 3; /* uninit-result: count */
  return count != 3;
}
