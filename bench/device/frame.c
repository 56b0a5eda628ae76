/* The frame of bench.h around a Fortran kernel on a cube of numbers.  */
#include "bench.h"

void kernel (int32_t n, double *out, const double *in, bool offload);

static int32_t side;
static double *input;

static void
prepare (bool large)
{
  side = large ? 200 : 50;
  input = random_array (side * side * side);
  result_array (side * side * side);
}

static void
run (bool offload)
{
  kernel (side, result, input, offload);
}
