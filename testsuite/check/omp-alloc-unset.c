/* Memory from omp_target_alloc is taken to be zero.  */
#include "bug.h"

int
main (void)
{
  const int device = omp_get_default_device ();
  double *sums = omp_target_alloc (N * sizeof *sums, device), *out = ramp (N);
  PICK (, omp_target_memcpy (sums, out, N * sizeof *sums, 0, 0, device, omp_get_initial_device ()));
#pragma omp target teams distribute parallel for simd is_device_ptr(sums) map(from : out[0 : N])
  for (int i = 0; i < N; i++)
    out[i] = sums[i] + 1; /* uninit-result: sums */
  omp_target_free (sums, device);
  return out[1] != 2;
}
