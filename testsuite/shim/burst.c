/* Many short calls; or, with an argument, a few slow ones and a sudden end.  */
#include "check.h"

#include <omp.h>
#include <signal.h>
#include <unistd.h>

static char zeros[1024];

int
main (int argc, char **argv)
{
  (void)argv;
  for (int i = 0; argc > 1 && i < 2; i++)
    {
#pragma omp target
      zeros[0] = 0;
      usleep (110000);
    }
  if (argc > 1)
    raise (SIGKILL);
  for (int i = 0; i < 3000; i++)
    omp_target_free (omp_target_alloc (8, 0), 0);
  /* The same bytes to two places are no repeat.  */
  char *block = omp_target_alloc (2 * sizeof zeros, 0);
  for (size_t offset = 0; offset <= sizeof zeros; offset += sizeof zeros)
    CHECK (omp_target_memcpy (block, zeros, sizeof zeros, offset, 0, 0, omp_get_initial_device ()) == 0);
}
