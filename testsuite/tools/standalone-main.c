/* Built with GCC's GCN compiler, this runs wholly on the device.  */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp declare target
static int constructed;

__attribute__ ((constructor)) static void
construct (void)
{
  constructed = 1;
}

__attribute__ ((used)) int
main (int argc, char **argv)
{
  volatile char deep[200000];
  deep[sizeof deep - 1] = 1;
  printf ("constructed=%d argc=%d last=%s end=%d\n", constructed, argc, argv[argc - 1],
          !argv[argc] * deep[sizeof deep - 1]);
  if (strcmp (argv[argc - 1], "abort") == 0)
    abort ();
  return argc > 1 ? atoi (argv[1]) : 0;
}
#pragma omp end declare target
