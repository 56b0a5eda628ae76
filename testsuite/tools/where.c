/* Say where a region runs, and end with the status in the first argument.  */
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  int on_device = 0;
#pragma acc serial copyout(on_device)
  on_device = acc_on_device (acc_device_radeon);
  printf ("on_device=%d devices=%d last=%s\n", on_device, acc_get_num_devices (acc_device_radeon), argv[argc - 1]);
  return argc > 1 ? atoi (argv[1]) : 0;
}
