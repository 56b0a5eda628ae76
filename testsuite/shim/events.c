/* Work of each kind that the trace and the profile must attribute.  */
#include <openacc.h>

static int small[256], changing[256], constant[20000];

int
main (int argc, char **argv)
{
  (void)argv;
  for (int round = 1; round <= 3; round++)
    {
      changing[0] = round;
#pragma acc parallel num_gangs(3) num_workers(2) copyin(small, changing) copy(constant) /* mixed */
      if (small[0] + changing[0] < 0)
        constant[0] = 1;
    }
#pragma acc serial copyout(small) async(7) /* queued */
  small[0] = 1;
#pragma acc wait
#pragma acc serial if (argc > 9) /* refused */
  small[1] = 1;
  acc_free (acc_malloc (1234)); /* routine */
}
