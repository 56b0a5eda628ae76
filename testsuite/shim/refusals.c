/* Calls of the shim's routines that cannot be right.  The argument picks one.  */
#include <omp-shim.h>
#include <openacc.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  char host[8];
  switch (argc > 1 ? atoi (argv[1]) : 0)
    {
    case 1:
      acc_wait_any (-1, NULL);
      break;
    case 2:
      acc_set_default_async (-9);
      break;
    case 3:
      acc_memcpy_device_async (acc_malloc (8), NULL, 8, 1);
      break;
    case 4:
      acc_memcpy_device_async (acc_malloc (8), acc_malloc (16), 16, 1);
      break;
    case 5:
      omp_target_memset_async (host, 0, 8, 7, 0, NULL);
      break;
    case 6:
      omp_target_memset (host, 0, 8, 7);
      break;
    case 7:
      acc_shutdown_device (1, acc_device_radeon);
      break;
    }
}
