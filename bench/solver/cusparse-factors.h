/* cusparse-factors.h - A matrix with its incomplete factors, through cuSPARSE: block ILU(0), or IC(0) if it is scalar.
 */
#pragma once
#include "bench/solver/problem.h"

/* cuSPARSE has marked its incomplete factorisations as deprecated, and has no others.  */
#define DISABLE_CUSPARSE_DEPRECATED
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <omp.h>

#define REQUIRE(call) require (call, #call)
#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

static const double one = 1, zero = 0;

/* Of each pair, the first is for the lower triangle.  */
struct factors
{
  cusparseHandle_t handle;
  int rows, entries, block;
  int *offsets, *columns;
  double *values, *factors;
  size_t values_size;
  cusparseMatDescr_t general;
  void *buffer;

  cusparseDirection_t direction;
  cusparseSolvePolicy_t policy;
  bsrilu02Info_t ilu;
  cusparseMatDescr_t block_triangles[2];
  bsrsv2Info_t block_solves[2];

  bool stores_transpose;
  csric02Info_t cholesky;
  cusparseSpMatDescr_t matrix, triangles[2];
  cusparseSpSVDescr_t solves[2];
  cusparseDnVecDescr_t in, out;
  int *transposed_offsets, *transposed_columns;
  double *transposed;
  void *product_buffer, *transposing_buffer;

  void *allocations[32];
  int allocation_count;
};

static inline void
require (unsigned status, const char *call)
{
  if (status != 0)
    errx (1, "status %u from %s", status, call);
}

static inline double
now (void)
{
  REQUIRE (cudaDeviceSynchronize ());
  return omp_get_wtime ();
}

/* A copy of DATA, or zeros, until free_factors.  */
static inline void *
on_device (struct factors *f, const void *data, size_t size)
{
  void **memory = &f->allocations[f->allocation_count++];
  REQUIRE (cudaMalloc (memory, size + 1));
  REQUIRE (data ? cudaMemcpy (*memory, data, size, cudaMemcpyHostToDevice) : cudaMemset (*memory, 0, size));
  return *memory;
}

static inline void
free_factors (struct factors *f)
{
  while (f->allocation_count > 0)
    cudaFree (f->allocations[--f->allocation_count]);
  cusparseDestroy (f->handle);
}

static inline void
transpose_blocks (const struct sparse *a)
{
  const int64_t b = a->block_size;
#pragma omp parallel for
  for (int64_t k = 0; k < a->offsets[a->rows]; k++)
    for (int64_t p = 0; p < b; p++)
      for (int64_t q = 0; q < p; q++)
        {
          double *block = a->values + k * b * b;
          const double below = block[p * b + q];
          block[p * b + q] = block[q * b + p];
          block[q * b + p] = below;
        }
}

static inline void
upload_matrix (struct factors *f, const struct sparse *a, const char *variant)
{
  static const char *const block_variants[] = { "rows", "columns", "rows-levels", "columns-levels", NULL };
  static const char *const scalar_variants[] = { "transposing", "stored", NULL };
  const unsigned choice = find_name (variant, a->block_size > 1 ? block_variants : scalar_variants);
  const bool by_columns = a->block_size > 1 && choice % 2;
  *f = (struct factors){ .rows = a->rows,
                         .entries = (int)a->offsets[a->rows],
                         .block = a->block_size,
                         .values_size = values_bytes (a),
                         .direction = by_columns ? CUSPARSE_DIRECTION_COLUMN : CUSPARSE_DIRECTION_ROW,
                         .policy = a->block_size == 1 || choice >= 2 ? CUSPARSE_SOLVE_POLICY_USE_LEVEL
                                                                     : CUSPARSE_SOLVE_POLICY_NO_LEVEL,
                         .stores_transpose = choice == 1 };
  int *offsets = calloc ((size_t)a->rows + 1, sizeof *offsets);
  if (!offsets || f->entries != a->offsets[a->rows])
    errx (2, "the problem is too large");
  for (int32_t i = 0; i <= a->rows; i++)
    offsets[i] = (int)a->offsets[i];
  f->offsets = on_device (f, offsets, sizeof *offsets * ((size_t)a->rows + 1));
  free (offsets);
  f->columns = on_device (f, a->indices, sizeof (int) * (size_t)f->entries);
  if (by_columns)
    transpose_blocks (a);
  f->values = on_device (f, a->values, f->values_size);
  f->factors = on_device (f, a->values, f->values_size);
  if (by_columns)
    transpose_blocks (a);
  REQUIRE (cusparseCreate (&f->handle));
  REQUIRE (cusparseCreateMatDescr (&f->general));
}

/* Runs of arguments that many calls share.  */
#define BLOCKS(f, description, values) (description), (values), (f)->offsets, (f)->columns, (f)->block
#define BLOCK_ILU(f)                                                                                                   \
  (f)->handle, (f)->direction, (f)->rows, (f)->entries, BLOCKS (f, (f)->general, (f)->factors), (f)->ilu
#define BLOCK_SOLVE(f) (f)->handle, (f)->direction, PLAIN, (f)->rows, (f)->entries
#define TRIANGLE(f, i) BLOCKS (f, (f)->block_triangles[i], (f)->factors), (f)->block_solves[i]
#define CHOLESKY(f)                                                                                                    \
  (f)->handle, (f)->rows, (f)->entries, (f)->general, (f)->factors, (f)->offsets, (f)->columns, (f)->cholesky
#define PRODUCT(f)                                                                                                     \
  (f)->handle, PLAIN, &one, (f)->matrix, (f)->in, &zero, (f)->out, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT
#define SOLVE(f, i)                                                                                                    \
  (f)->handle, (i) && !(f)->stores_transpose ? CUSPARSE_OPERATION_TRANSPOSE : PLAIN, &one, (f)->triangles[i], (f)->in, \
      (f)->out, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, (f)->solves[i]
#define TRANSPOSE(f)                                                                                                   \
  (f)->handle, (f)->rows, (f)->rows, (f)->entries, (f)->factors, (f)->offsets, (f)->columns, (f)->transposed,          \
      (f)->transposed_offsets, (f)->transposed_columns, CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, \
      CUSPARSE_CSR2CSC_ALG1

static inline void
analyse_blocks (struct factors *f)
{
  int size, largest;
  REQUIRE (cusparseCreateBsrilu02Info (&f->ilu));
  REQUIRE (cusparseDbsrilu02_bufferSize (BLOCK_ILU (f), &largest));
  for (int i = 0; i < 2; i++)
    {
      REQUIRE (cusparseCreateMatDescr (&f->block_triangles[i]));
      cusparseSetMatFillMode (f->block_triangles[i], i ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER);
      cusparseSetMatDiagType (f->block_triangles[i], i ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT);
      REQUIRE (cusparseCreateBsrsv2Info (&f->block_solves[i]));
      REQUIRE (cusparseDbsrsv2_bufferSize (BLOCK_SOLVE (f), TRIANGLE (f, i), &size));
      largest = size > largest ? size : largest;
    }
  f->buffer = on_device (f, NULL, (size_t)largest);
  REQUIRE (cusparseDbsrilu02_analysis (BLOCK_ILU (f), f->policy, f->buffer));
  for (int i = 0; i < 2; i++)
    REQUIRE (cusparseDbsrsv2_analysis (BLOCK_SOLVE (f), TRIANGLE (f, i), f->policy, f->buffer));
}

static inline cusparseSpMatDescr_t
describe_scalar (const struct factors *f, double *values)
{
  cusparseSpMatDescr_t matrix;
  REQUIRE (cusparseCreateCsr (&matrix, f->rows, f->rows, f->entries, f->offsets, f->columns, values, CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  return matrix;
}

/* The pattern is symmetric, so it serves for the transposed factor too.  */
static inline void
analyse_scalar (struct factors *f, double *in, double *out)
{
  int short_size;
  size_t size;
  REQUIRE (cusparseCreateCsric02Info (&f->cholesky));
  REQUIRE (cusparseDcsric02_bufferSize (CHOLESKY (f), &short_size));
  f->buffer = on_device (f, NULL, (size_t)short_size);
  REQUIRE (cusparseDcsric02_analysis (CHOLESKY (f), f->policy, f->buffer));
  REQUIRE (cusparseCreateDnVec (&f->in, f->rows, in, CUDA_R_64F));
  REQUIRE (cusparseCreateDnVec (&f->out, f->rows, out, CUDA_R_64F));
  f->matrix = describe_scalar (f, f->values);
  REQUIRE (cusparseSpMV_bufferSize (PRODUCT (f), &size));
  f->product_buffer = on_device (f, NULL, size);
  REQUIRE (cusparseSpMV_preprocess (PRODUCT (f), f->product_buffer));
  f->transposed = f->factors;
  if (f->stores_transpose)
    {
      f->transposed = on_device (f, NULL, f->values_size);
      f->transposed_offsets = on_device (f, NULL, sizeof (int) * ((size_t)f->rows + 1));
      f->transposed_columns = on_device (f, NULL, sizeof (int) * (size_t)f->entries);
      REQUIRE (cusparseCsr2cscEx2_bufferSize (TRANSPOSE (f), &size));
      f->transposing_buffer = on_device (f, NULL, size);
      REQUIRE (cusparseCsr2cscEx2 (TRANSPOSE (f), f->transposing_buffer));
    }
  for (int i = 0; i < 2; i++)
    {
      cusparseFillMode_t fill = i && f->stores_transpose ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
      f->triangles[i] = describe_scalar (f, i ? f->transposed : f->factors);
      REQUIRE (cusparseSpMatSetAttribute (f->triangles[i], CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
      REQUIRE (cusparseSpSV_createDescr (&f->solves[i]));
      REQUIRE (cusparseSpSV_bufferSize (SOLVE (f, i), &size));
      REQUIRE (cusparseSpSV_analysis (SOLVE (f, i), on_device (f, NULL, size)));
    }
}

/* IN and OUT are any two vectors.  */
static inline void
analyse (struct factors *f, double *in, double *out)
{
  if (f->block > 1)
    analyse_blocks (f);
  else
    analyse_scalar (f, in, out);
}

static inline void
factorise (const struct factors *f)
{
  REQUIRE (cudaMemcpy (f->factors, f->values, f->values_size, cudaMemcpyDeviceToDevice));
  if (f->block > 1)
    return REQUIRE (cusparseDbsrilu02 (BLOCK_ILU (f), f->policy, f->buffer));
  REQUIRE (cusparseDcsric02 (CHOLESKY (f), f->policy, f->buffer));
  if (f->stores_transpose)
    REQUIRE (cusparseCsr2cscEx2 (TRANSPOSE (f), f->transposing_buffer));
  for (int i = 0; i < 2; i++)
    REQUIRE (cusparseSpSV_updateMatrix (f->handle, f->solves[i], i ? f->transposed : f->factors,
                                        CUSPARSE_SPSV_UPDATE_GENERAL));
}

static inline void
set_vectors (const struct factors *f, double *in, double *out)
{
  REQUIRE (cusparseDnVecSetValues (f->in, in));
  REQUIRE (cusparseDnVecSetValues (f->out, out));
}

static inline void
multiply (const struct factors *f, double *in, double *out)
{
  if (f->block > 1)
    return REQUIRE (cusparseDbsrmv (f->handle, f->direction, PLAIN, f->rows, f->rows, f->entries, &one,
                                    BLOCKS (f, f->general, f->values), in, &zero, out));
  set_vectors (f, in, out);
  REQUIRE (cusparseSpMV (PRODUCT (f), f->product_buffer));
}

static inline void
precondition (const struct factors *f, double *in, double *between, double *out)
{
  double *const vectors[] = { in, between, out };
  for (int i = 0; i < 2; i++)
    if (f->block > 1)
      REQUIRE (cusparseDbsrsv2_solve (BLOCK_SOLVE (f), &one, TRIANGLE (f, i), vectors[i], vectors[i + 1], f->policy,
                                      f->buffer));
    else
      {
        set_vectors (f, vectors[i], vectors[i + 1]);
        REQUIRE (cusparseSpSV_solve (SOLVE (f, i)));
      }
}
