/* OpenMP work that libgomp defers; and, given an argument, a mapping mistake.  */
#include <omp.h>

static int late[20000];

int
main (int argc, char **argv)
{
  (void)argv;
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
#pragma omp target enter data map(to : late[0 : 10])     /* entered */
#pragma omp target update to(late[5 : 10]) if (argc > 1) /* updated */
  return late[2] != 2;
}
