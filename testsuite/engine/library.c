/* A region that is nearly all libgomp.  With WITH_MATHS it links more of the libraries, which moves their functions. */
#include <math.h>
#include <stdio.h>

int
main (int argc, __attribute__ ((unused)) char **argv)
{
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100; i++)
    {
#ifdef WITH_MATHS
      if (argc > 1)
        sum += tgamma (i) / cbrt (i);
#endif
      sum += i * argc;
    }
  printf ("%g\n", sum);
  return 0;
}
