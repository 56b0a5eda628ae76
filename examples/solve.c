/* Solve a small convection-diffusion problem with one call to libgcnsolve.

     gcc solve.c $(pkg-config --cflags --libs gcnsolve) -o solve
     gcn-run ./solve  */
#include <gcnsolve.h>
#include <stdio.h>

enum
{
  N = 1000
};

int
main (void)
{
  static int32_t offsets[N + 1], columns[3 * N];
  static double values[3 * N], b[N], x[N];
  static const double stencil[3] = { -1.5, 2.6, -1 };
  for (int32_t i = 0, count = 0; i < N; i++)
    {
      for (int32_t j = i - 1; j <= i + 1; j++)
        if (j >= 0 && j < N)
          {
            columns[count] = j;
            values[count++] = stencil[j - i + 1];
          }
      offsets[i + 1] = count;
      b[i] = 1;
    }

  const struct gcnsolve_matrix a = { .rows = N, .offsets = offsets, .columns = columns, .values = values };
  struct gcnsolve_result result;
  if (gcnsolve_solve (&a, b, x, NULL, &result) != GCNSOLVE_OK)
    {
      fprintf (stderr, "%s\n", result.message);
      return 1;
    }
  printf ("%s: %d iterations, residual %.1e, x[%d] = %.4f\n", result.device, result.iterations, result.residual, N / 2,
          x[N / 2]);
  return 0;
}
