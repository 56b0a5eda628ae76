/* A banded matrix of 5x5 blocks times a vector.  */
#include "bench.h"

enum
{
  B = 5,
  PER_ROW = 7
};
static int32_t rows, *columns;
static double *values, *vector;

static void
prepare (bool large)
{
  rows = large ? 100000 : 2000;
  columns = malloc (rows * PER_ROW * sizeof *columns);
  for (int32_t k = 0; k < rows * PER_ROW; k++)
    columns[k] = (k / PER_ROW + k % PER_ROW * 40) % rows;
  to_device (columns, rows * PER_ROW * sizeof *columns);
  values = random_array (rows * PER_ROW * B * B);
  vector = random_array (rows * B);
  result_array (rows * B);
}

static void
kernel (int32_t n, double *restrict y, const int32_t *column, const double *a, const double *x, bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(y[ : n], column[ : n], a[ : n], x[ : n])
  for (int32_t i = 0; i < n; i++)
    for (int32_t r = 0; r < B; r++)
      {
        double sum = 0;
        for (int32_t k = i * PER_ROW; k < (i + 1) * PER_ROW; k++)
          for (int32_t c = 0; c < B; c++)
            sum += a[(k * B + r) * B + c] * x[column[k] * B + c];
        y[i * B + r] = sum;
      }
}

static void
run (bool offload)
{
  kernel (rows, result, columns, values, vector, offload);
}
