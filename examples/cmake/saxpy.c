/* y = 2 x + y on the device.  It fails if the loop ran on the host.  */
#include <openacc.h>
#include <stdio.h>

#define N 1000

int
main (void)
{
  static float x[N], y[N];
  int on_device = 0;
  for (int i = 0; i < N; i++)
    x[i] = y[i] = (float)i;

  acc_init_device (0, acc_device_radeon); /* From libgomp-shim.  */
#pragma acc parallel loop copyin(x) copy(y) reduction(+ : on_device)
  for (int i = 0; i < N; i++)
    {
      y[i] += 2 * x[i];
      on_device += acc_on_device (acc_device_radeon);
    }
  printf ("y[%d] = %g, with %d of %d iterations on the device\n", N - 1, y[N - 1], on_device, N);
  return y[N - 1] != 3 * (N - 1) || on_device != N;
}
