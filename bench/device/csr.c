/* A sparse matrix in CSR form times a vector.  */
#include "bench.h"

static int32_t rows, *starts, *columns;
static double *values, *vector;

static void
prepare (bool large)
{
  rows = large ? 1000000 : 20000;
  starts = calloc (rows + 1, sizeof *starts);
  for (int32_t i = 0; i < rows; i++)
    starts[i + 1] = starts[i] + 5 + (int32_t)(10 * noise (i / 64));
  columns = malloc (starts[rows] * sizeof *columns);
  for (int32_t i = 0; i < rows; i++)
    for (int32_t k = starts[i]; k < starts[i + 1]; k++)
      columns[k] = (i + (int32_t)(2000 * noise (k))) % rows;
  to_device (starts, (rows + 1) * sizeof *starts);
  to_device (columns, starts[rows] * sizeof *columns);
  values = random_array (starts[rows]);
  vector = random_array (rows);
  result_array (rows);
}

static void
kernel (int32_t n, double *restrict y, const int32_t *start, const int32_t *column, const double *a, const double *x,
        bool offload)
{
#pragma omp target teams distribute parallel for if (target : offload)
#pragma acc parallel loop gang worker vector if (offload) present(y[ : n], start[ : n], column[ : n], a[ : n], x[ : n])
  for (int32_t i = 0; i < n; i++)
    {
      double sum = 0;
      for (int32_t k = start[i]; k < start[i + 1]; k++)
        sum += a[k] * x[column[k]];
      y[i] = sum;
    }
}

static void
run (bool offload)
{
  kernel (rows, result, starts, columns, values, vector, offload);
}
