/* A kernel that needs too many vector registers for the 16 workers that it may ask for.  */
#include "scenario.h"

#define N 64
#define TEN(action, prefix)                                                                                            \
  action (prefix##0) action (prefix##1) action (prefix##2) action (prefix##3) action (prefix##4) action (prefix##5)    \
      action (prefix##6) action (prefix##7) action (prefix##8) action (prefix##9)
#define ALL(action) TEN (action, 1) TEN (action, 2) TEN (action, 3) TEN (action, 4)
#define LOAD(number) const double value##number = *one;
#define USE(number) *cell = *cell + value##number;

static double sums[N];

int
main (int argc, char **argv)
{
  double unit = 1;
  static int workers;
  workers = argc > 1 ? (int)strtol (argv[1], NULL, 10) : 0;
#pragma acc parallel loop worker num_gangs(1) num_workers(WORKERS) copy(sums) copyin(unit)
  for (int i = 0; i < N; i++)
    {
      const volatile double *one = &unit;
      volatile double *cell = &sums[i];
      ALL (LOAD)
      *cell = ON_DEVICE;
      ALL (USE)
    }
  for (int i = 0; i < N; i++)
    CHECK (sums[i] == 41);
}
