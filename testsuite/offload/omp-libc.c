/* Device code recurses, calls through pointers and uses the C library.  */
/* { dg-do run } */
/* { dg-options "-O0 -fopenmp -lm -foffload-options=-lm" } */
/* { dg-archs all } */
/* { dg-output "^host=0 sorted=0 1 1 2 3 5 8 13 21 34 root=1.414214 parsed=-1250\n$" } */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#pragma omp declare target
static int
fibonacci (int n)
{
  return n < 2 ? n : fibonacci (n - 1) + fibonacci (n - 2);
}

static int
compare (const void *a, const void *b)
{
  return *(const int *)a - *(const int *)b;
}
#pragma omp end declare target

int
main (void)
{
#pragma omp target
  {
    int *numbers = malloc (10 * sizeof *numbers);
    for (int i = 0; i < 10; i++)
      numbers[3 * i % 10] = fibonacci (i);
    qsort (numbers, 10, sizeof *numbers, compare);
    printf ("host=%d sorted=", omp_is_initial_device ());
    for (int i = 0; i < 10; i++)
      printf ("%d ", numbers[i]);
    printf ("root=%f parsed=%g\n", pow (numbers[3], 0.5), strtod ("-1.25e3", NULL));
    free (numbers);
  }
}
