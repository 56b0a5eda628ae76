/* Workers count into shared bins.  */
#include "bug.h"

int
main (void)
{
  static int bins[16], keys[N];
  for (int i = 0; i < N; i++)
    keys[i] = i * 7 % 15;
#pragma acc parallel loop worker num_gangs(1) num_workers(4) copyin(keys) copy(bins)
  for (int i = 0; i < N; i++)
    {
#ifdef FIXED
#pragma acc atomic
#endif
      bins[keys[i]]++; /* thread-race: bins */
    }
  return bins[1] != N / 15;
}
