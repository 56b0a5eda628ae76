/* Count the host's waits for an OpenACC region that takes data to the device.  */
#include "../plugin/layer.h"

#include <openacc.h>

enum
{
  COUNT = 1000,
  ROUNDS = 10
};

static int input[COUNT], sums[COUNT];

int
main (void)
{
  const struct layer *layer = layer_insert ();
  uint64_t waits = 0;
#pragma acc data copy(sums)
  {
    waits = layer->waits ();
    for (int round = 1; round <= ROUNDS; round++)
      {
        input[COUNT - 1] = round;
#pragma acc parallel loop num_gangs(2) copyin(input)
        for (int i = 0; i < COUNT; i++)
          sums[i] += input[i] * acc_on_device (acc_device_radeon);
      }
    waits = layer->waits () - waits;
  }
  CHECK (sums[COUNT - 1] == ROUNDS * (ROUNDS + 1) / 2);
  printf ("waits per region: %.1f\n", (double)waits / ROUNDS);
}
