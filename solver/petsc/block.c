#include "solver/petsc/block.h"

#include "common/rank.h"
#include "common/settings.h"

#include <omp.h>
#include <petsc/private/petscimpl.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum
{
  LARGEST_BLOCK = 8
};

/* Ranks already fill the cores, and more threads than cores would spin at each other's barriers.  */
static int
limit_threads (void)
{
  const int before = omp_get_max_threads ();
  PetscMPIInt ranks = 1;
  MPI_Comm_size (MPI_COMM_WORLD, &ranks);
  if (ranks > 1 && !gcn_setting ("OMP_NUM_THREADS"))
    omp_set_num_threads (1);
  return before;
}

#define CALL_SOLVER(call)                                                                                              \
  ({                                                                                                                   \
    const int callers_threads = limit_threads ();                                                                      \
    const enum gcnsolve_status solver_status = call;                                                                   \
    omp_set_num_threads (callers_threads);                                                                             \
    solver_status;                                                                                                     \
  })

static enum trouble
trouble_of (enum gcnsolve_status status)
{
  if (status == GCNSOLVE_OK)
    return NO_TROUBLE;
  return status == GCNSOLVE_OUT_OF_MEMORY || status == GCNSOLVE_NO_DEVICE ? FATAL : NUMERICAL;
}

PetscErrorCode
has_supported_type (Mat mat, PetscBool *is_supported)
{
  return PetscObjectBaseTypeCompareAny ((PetscObject)mat, is_supported, MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ,
                                        MATSEQSBAIJ, MATMPISBAIJ, "");
}

static bool
has_type (Mat mat, MatType type)
{
  PetscBool matches;
  return !PetscObjectBaseTypeCompare ((PetscObject)mat, type, &matches) && matches;
}

/* The values stay where they are until the matrix next changes.  */
static PetscErrorCode
find_values (Mat local, const PetscScalar **values)
{
  const bool is_symmetric = has_type (local, MATSEQSBAIJ);
  if (is_symmetric || has_type (local, MATSEQBAIJ))
    {
      PetscScalar *array;
      PetscCall ((is_symmetric ? MatSeqSBAIJGetArray : MatSeqBAIJGetArray) (local, &array));
      *values = array;
      return (is_symmetric ? MatSeqSBAIJRestoreArray : MatSeqBAIJRestoreArray) (local, &array);
    }
  const PetscScalar *array;
  PetscCall (MatSeqAIJGetArrayRead (local, &array));
  *values = array;
  return MatSeqAIJRestoreArrayRead (local, &array);
}

static PetscErrorCode
take_fingerprint (Mat local, uint64_t *fingerprint)
{
  MatInfo info;
  const PetscScalar *values = NULL;
  PetscCall (MatGetInfo (local, MAT_LOCAL, &info));
  PetscCall (find_values (local, &values));
  *fingerprint = XXH3_64bits (values, sizeof *values * (size_t)info.nz_used);
  return 0;
}

/* Give BLOCK a form of LOCAL that the solver reads.  */
static PetscErrorCode
choose_form (struct block *block, Mat local)
{
  PetscInt size;
  PetscCall (MatGetBlockSize (local, &size));
  PetscCall (MatDestroy (&block->matrix));
  if (has_type (local, MATSEQSBAIJ) || (has_type (local, MATSEQBAIJ) && size > LARGEST_BLOCK))
    PetscCall (MatConvert (local, MATSEQAIJ, MAT_INITIAL_MATRIX, &block->matrix));
  else
    PetscCall (PetscObjectReference ((PetscObject)(block->matrix = local)));
  if (!block->is_transposed)
    return 0;
  Mat transpose;
  PetscCall (MatTranspose (block->matrix, MAT_INITIAL_MATRIX, &transpose));
  PetscCall (MatDestroy (&block->matrix));
  block->matrix = transpose;
  return 0;
}

static PetscErrorCode
drop_handle (struct block *block)
{
  gcnsolve_destroy (block->handle);
  block->handle = NULL;
  block->has_factors = false;
  return PetscFree2 (block->pattern.offsets, block->pattern.columns);
}

/* A launcher that does not state the rank on this machine most likely fills one machine after another.  */
static int32_t
choose_device (struct placement placement)
{
  if (placement.device != PETSC_DECIDE)
    return placement.device;
  PetscMPIInt ranks = 1, rank = 0;
  MPI_Comm_size (MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  const int32_t count = gcnsolve_device_count (placement.api);
  if (ranks == 1 || count == 0
      || gcn_setting (placement.api == GCNSOLVE_API_OMP ? "OMP_DEFAULT_DEVICE" : "ACC_DEVICE_NUM"))
    return -1;
  return (gcn_local_rank () >= 0 ? gcn_local_rank () : rank) % count;
}

static PetscErrorCode
analyse (struct block *block, const struct gcnsolve_matrix *given, struct placement placement)
{
  int32_t *offsets, *columns;
  PetscCall (drop_handle (block));
  PetscCall (PetscMalloc2 (given->rows + 1, &offsets, given->offsets[given->rows] + 1, &columns));
  PetscCall (PetscArraycpy (offsets, given->offsets, given->rows + 1));
  PetscCall (PetscArraycpy (columns, given->columns, offsets[given->rows]));
  block->pattern = *given;
  block->pattern.offsets = offsets;
  block->pattern.columns = columns;
  block->device = choose_device (placement);
  block->analyses++;
  /* A device that was asked for must not give way to host threads.  */
  const bool insists = placement.device != PETSC_DECIDE && placement.api == GCNSOLVE_API_AUTO;
  const struct gcnsolve_options options = { .api = insists ? GCNSOLVE_API_ACC : placement.api };
  const enum gcnsolve_status status
      = CALL_SOLVER (gcnsolve_create_on (block->device, &block->handle, &block->pattern, &options, &block->result));
  block->trouble = status == GCNSOLVE_BAD_INPUT ? FATAL : trouble_of (status);
  return 0;
}

static bool
is_same_pattern (const struct gcnsolve_matrix *a, const struct gcnsolve_matrix *b)
{
  return a->format == b->format && a->block_size == b->block_size && a->rows == b->rows
         && memcmp (a->offsets, b->offsets, sizeof *a->offsets * ((size_t)a->rows + 1)) == 0
         && memcmp (a->columns, b->columns, sizeof *a->columns * (size_t)a->offsets[a->rows]) == 0;
}

/* PETSc's count of changes to a pattern starts again in each new matrix, so the patterns themselves are compared.  */
static PetscErrorCode
upload (struct block *block, struct placement placement)
{
  const PetscBool has_blocks = has_type (block->matrix, MATSEQBAIJ);
  struct gcnsolve_matrix given = { .format = has_blocks ? GCNSOLVE_BSR_COLUMN_MAJOR : GCNSOLVE_CSR };
  PetscBool is_done;
  if (has_blocks)
    PetscCall (MatGetBlockSize (block->matrix, &given.block_size));
  PetscCall (find_values (block->matrix, &given.values));
  PetscCall (
      MatGetRowIJ (block->matrix, 0, PETSC_FALSE, has_blocks, &given.rows, &given.offsets, &given.columns, &is_done));
  PetscCheck (is_done, PETSC_COMM_SELF, PETSC_ERR_SUP, "gcnsolve cannot get the row offsets of this matrix");
  block->uploads++;
  struct gcnsolve_result result;
  if (!block->handle || !is_same_pattern (&block->pattern, &given))
    PetscCall (analyse (block, &given, placement));
  else if ((block->trouble = trouble_of (CALL_SOLVER (gcnsolve_update (block->handle, given.values, &result)))))
    {
      block->result = result;
      block->has_factors = false;
    }
  return MatRestoreRowIJ (block->matrix, 0, PETSC_FALSE, has_blocks, &given.rows, &given.offsets, &given.columns,
                          &is_done);
}

PetscErrorCode
block_load (struct block *block, Mat mat, struct placement placement)
{
  Mat local;
  PetscObjectId id;
  PetscObjectState state, local_state;
  PetscBool is_assembled;
  PetscCall (MatAssembled (mat, &is_assembled));
  PetscCheck (is_assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "Not for unassembled matrix");
  PetscCall (MatGetDiagonalBlock (mat, &local));
  PetscCall (PetscObjectGetId ((PetscObject)local, &id));
  PetscCall (PetscObjectStateGet ((PetscObject)mat, &state));
  PetscCall (PetscObjectStateGet ((PetscObject)local, &local_state));
  const bool seems_current = block->id == id && block->state == state + local_state;
  uint64_t fingerprint = seems_current ? block->fingerprint : 0;
  if (block->is_suspect)
    PetscCall (take_fingerprint (local, &fingerprint));
  block->is_suspect = false;
  if (seems_current && fingerprint == block->fingerprint && block->trouble != FATAL)
    return 0;

  PetscInt rows, columns;
  PetscCall (MatGetSize (local, &rows, &columns));
  block->id = 0;
  block->diagonal_spread = 0;
  block->trouble = rows == columns ? NO_TROUBLE : FATAL;
  if (rows == 0 || rows != columns)
    PetscCall (drop_handle (block));
  else
    {
      PetscCall (choose_form (block, local));
      PetscCall (upload (block, placement));
    }
  if (rows != columns)
    snprintf (block->result.message, sizeof block->result.message,
              "the matrix has %d local rows but %d local columns; they must be equal", rows, columns);
  block->id = id;
  block->state = state + local_state;
  block->fingerprint = fingerprint;
  return 0;
}

PetscErrorCode
block_clear (struct block *block)
{
  PetscCall (drop_handle (block));
  PetscCall (MatDestroy (&block->matrix));
  *block = (struct block){ .is_transposed = block->is_transposed };
  return 0;
}

static bool
accepts (struct block *block, const struct gcnsolve_options *options)
{
  block->has_factors = false;
  if (!block->handle || block->trouble == FATAL)
    return false;
  block->trouble = gcnsolve_set_options (block->handle, options, &block->result) ? FATAL : NO_TROUBLE;
  return !block->trouble;
}

void
block_prepare (struct block *block, const struct gcnsolve_options *options)
{
  if (!accepts (block, options))
    return;
  block->trouble = trouble_of (CALL_SOLVER (gcnsolve_prepare (block->handle, &block->result)));
  block->has_factors = !block->trouble;
  block->set_ups++;
}

typedef enum gcnsolve_status operation (struct gcnsolve *, const double *, double *, struct gcnsolve_result *);

static PetscErrorCode
operate (struct block *block, operation *function, Vec in, Vec out, struct gcnsolve_result *result)
{
  const PetscScalar *from;
  PetscScalar *to;
  PetscCall (VecGetArrayRead (in, &from));
  PetscCall (VecGetArray (out, &to));
  if (block->handle)
    CALL_SOLVER (function (block->handle, from, to, result));
  PetscCall (VecRestoreArray (out, &to));
  return VecRestoreArrayRead (in, &from);
}

PetscErrorCode
block_solve (struct block *block, const struct gcnsolve_options *options, Vec b, Vec x)
{
  if (!accepts (block, options))
    return 0;
  PetscCall (operate (block, gcnsolve_apply, b, x, &block->result));
  block->trouble = trouble_of (block->result.status);
  block->solves++;
  return 0;
}

/* In the middle of an iteration there is no agreeing with other ranks, so a failure is an error of this one.  */
static PetscErrorCode
operate_or_fail (struct block *block, operation *function, Vec in, Vec out, PetscInt64 *count)
{
  struct gcnsolve_result result = { .status = GCNSOLVE_OK };
  PetscCall (operate (block, function, in, out, &result));
  block->has_factors &= result.status == GCNSOLVE_OK;
  PetscCheck (result.status == GCNSOLVE_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "gcnsolve: %s", result.message);
  ++*count;
  return 0;
}

PetscErrorCode
block_multiply (struct block *block, Vec x, Vec y)
{
  return operate_or_fail (block, gcnsolve_multiply, x, y, &block->products);
}

PetscErrorCode
block_precondition (struct block *block, Vec r, Vec z)
{
  return operate_or_fail (block, gcnsolve_precondition, r, z, &block->applications);
}
