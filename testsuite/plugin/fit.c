/* Run a region on the default device, and say which that is.  */
#include "scenario.h"

int
main (void)
{
  int on_device = 0;
#pragma acc serial copy(on_device)
  on_device = ON_DEVICE;
  CHECK (on_device);
  printf ("%s of %d%s\n", acc_get_property_string (0, acc_device_radeon, acc_property_name),
          acc_get_num_devices (acc_device_radeon), getenv ("HSA_XNACK") ? ", HSA_XNACK set" : "");
}
