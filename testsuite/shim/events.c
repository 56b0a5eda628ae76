/* Work of each kind that the trace and the profile must attribute.  */
#include <omp.h>
#include <openacc.h>

static int small[256], changing[256], constant[20000], late[20000];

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

#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : late[0])
    late[0] = omp_get_wtime () > 0;
#pragma omp target teams num_teams(2) thread_limit(3) map(late) depend(inout : late[0]) nowait /* deferred */
    late[omp_get_team_num () + 1] = 2;
  }
#pragma omp target device(omp_get_initial_device()) /* initial */
  late[3] = 1;
  acc_free (acc_malloc (1234)); /* routine */
  return late[2] != 2 && omp_get_num_devices () > 0;
}
