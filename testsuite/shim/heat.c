#include <stdio.h>

#define N 100000
static double heat[N], next[N], conductivity[N];

int
main (void)
{
  for (int i = 0; i < N; i++)
    conductivity[i] = 0.1 + 0.3 * i / N;
  heat[N / 2] = 1000;
#pragma acc data copy(heat) create(next)
  for (int step = 0; step < 100; step++)
    {
#pragma acc parallel loop copyin(conductivity)
      for (int i = 1; i < N - 1; i++)
        next[i] = heat[i] + conductivity[i] * (heat[i - 1] - 2 * heat[i] + heat[i + 1]);
#pragma acc parallel loop
      for (int i = 1; i < N - 1; i++)
        heat[i] = next[i];
    }
  printf ("peak %.3f\n", heat[N / 2]);
}
