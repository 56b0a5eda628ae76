/* gcnsolve.h - Solve sparse linear systems on an AMD GPU, or on host threads where there is none.

   Every structure may start as all zeros, which asks for the defaults.  Functions return a status and never end the
   program.  A handle belongs to one thread at a time; different handles are independent.  */
#ifndef GCNSOLVE_H
#define GCNSOLVE_H
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif
#pragma GCC visibility push(default)

  enum gcnsolve_status
  {
    GCNSOLVE_OK, /* After a solve: |b - A x| was recomputed in double precision, and meets the tolerance.  */
    GCNSOLVE_NOT_CONVERGED,
    GCNSOLVE_BAD_INPUT,
    GCNSOLVE_SINGULAR,
    GCNSOLVE_OUT_OF_MEMORY,
    GCNSOLVE_NO_DEVICE
  };

  enum gcnsolve_format
  {
    GCNSOLVE_CSR,             /* Scalar rows, columns and values.  */
    GCNSOLVE_BSR_ROW_MAJOR,   /* Block rows and columns; values as C's double[blocks][size][size].  */
    GCNSOLVE_BSR_COLUMN_MAJOR /* The same, with values as Fortran's real(8) (size, size, blocks).  */
  };

  enum gcnsolve_api
  {
    GCNSOLVE_API_AUTO, /* OpenACC if there is a device, else host threads.  */
    GCNSOLVE_API_ACC,
    GCNSOLVE_API_OMP,
    GCNSOLVE_API_HOST
  };

  enum gcnsolve_method
  {
    GCNSOLVE_METHOD_AUTO,
    GCNSOLVE_CG,
    GCNSOLVE_BICGSTAB,
    GCNSOLVE_GMRES,
    GCNSOLVE_FGMRES,
    GCNSOLVE_JACOBI, /* The stationary iteration x += M^-1 (b - A x), with block Jacobi unless told otherwise.  */
    GCNSOLVE_DIRECT  /* Sparse LU with pivoting, on the host.  */
  };

  enum gcnsolve_preconditioner
  {
    GCNSOLVE_PRECONDITIONER_AUTO,
    GCNSOLVE_BLOCK_JACOBI,
    GCNSOLVE_GAUSS_SEIDEL,
    GCNSOLVE_DILU,
    GCNSOLVE_ILU0,
    GCNSOLVE_MULTIGRID
  };

  /* Of the iterations.  The solution and its residual are always in double precision.  */
  enum gcnsolve_precision
  {
    GCNSOLVE_PRECISION_AUTO,
    GCNSOLVE_SINGLE,
    GCNSOLVE_DOUBLE
  };

  /* A square matrix.  Rows may be unsorted, and repeated entries are summed.  The arrays are not copied: they must last
     as long as the handle, and a change to the values needs gcnsolve_update.  */
  struct gcnsolve_matrix
  {
    enum gcnsolve_format format;
    int32_t rows;           /* Block rows, in the BSR formats.  */
    int32_t block_size;     /* 1 to 8.  For CSR, 0 detects it.  */
    int32_t index_base;     /* 0 or 1, for offsets and columns.  Messages number rows from it too.  */
    const int32_t *offsets; /* ROWS + 1 of them, either here or in OFFSETS64.  */
    const int64_t *offsets64;
    const int32_t *columns;
    const double *values;
    bool pattern_on_device, values_on_device;
  };

  struct gcnsolve_options
  {
    enum gcnsolve_api api;
    enum gcnsolve_method method;
    enum gcnsolve_preconditioner preconditioner;
    enum gcnsolve_precision precision;
    double rtol, atol;      /* Stop at |b - A x| <= max (rtol |b|, atol).  RTOL is 1e-8 if both are 0.  */
    int32_t max_iterations; /* Default 10000.  */
    int32_t restart;        /* Of GMRES: 1 to 30, which is the default.  */
    bool use_guess;         /* Start from the given x, not from zero.  */
    bool vectors_on_device;
    /* Called after each iteration with an estimate of |b - A x| / |b|, and again when that has been recomputed.  */
    void (*monitor) (void *data, int32_t iteration, double residual, bool is_recomputed);
    void *monitor_data;
  };

  struct gcnsolve_result
  {
    enum gcnsolve_status status;
    enum gcnsolve_api api;
    enum gcnsolve_method method; /* The last one tried, like the next two.  */
    enum gcnsolve_preconditioner preconditioner;
    enum gcnsolve_precision precision;
    int32_t block_size;
    int32_t attempts;                                      /* Methods tried.  */
    int32_t iterations;                                    /* Of them all.  */
    double residual;                                       /* |b - A x| / |b|.  */
    double analysis_seconds, setup_seconds, solve_seconds; /* Spent in this call.  */
    char device[128];
    char message[512]; /* Empty on success.  */
  };

  struct gcnsolve;

  /* OPTIONS and RESULT may be NULL throughout.  B and X have one number for each scalar row.  If the status is
     GCNSOLVE_NOT_CONVERGED, X is the best that was found.  */
  enum gcnsolve_status gcnsolve_solve (const struct gcnsolve_matrix *matrix, const double *b, double *x,
                                       const struct gcnsolve_options *options, struct gcnsolve_result *result);

  /* A handle for many solves with one pattern.  *HANDLE is NULL on failure.  The preconditioner is set up by the first
     gcnsolve_apply after gcnsolve_create or gcnsolve_update.  */
  enum gcnsolve_status gcnsolve_create (struct gcnsolve **handle, const struct gcnsolve_matrix *matrix,
                                        const struct gcnsolve_options *options, struct gcnsolve_result *result);
  /* New values, in the same array or another one, in the same kind of memory.  The analysis is kept.  */
  enum gcnsolve_status gcnsolve_update (struct gcnsolve *handle, const double *values, struct gcnsolve_result *result);
  enum gcnsolve_status gcnsolve_set_tolerance (struct gcnsolve *handle, double rtol, double atol,
                                               struct gcnsolve_result *result);
  enum gcnsolve_status gcnsolve_apply (struct gcnsolve *handle, const double *b, double *x,
                                       struct gcnsolve_result *result);
  void gcnsolve_destroy (struct gcnsolve *handle);

  /* The devices that API can use, and a handle on one of them, numbered from 0.  A negative DEVICE means the current
     one, as in gcnsolve_create.  No call changes which device is current for the program's own regions.  */
  int32_t gcnsolve_device_count (enum gcnsolve_api api);
  enum gcnsolve_status gcnsolve_create_on (int32_t device, struct gcnsolve **handle,
                                           const struct gcnsolve_matrix *matrix, const struct gcnsolve_options *options,
                                           struct gcnsolve_result *result);
  /* Replace all options but API and VECTORS_ON_DEVICE.  Another method, preconditioner or precision is set up anew.  */
  enum gcnsolve_status gcnsolve_set_options (struct gcnsolve *handle, const struct gcnsolve_options *options,
                                             struct gcnsolve_result *result);

  /* The parts of a solve, for a caller with an iteration of its own.  Y = A X, in double precision.  */
  enum gcnsolve_status gcnsolve_multiply (struct gcnsolve *handle, const double *x, double *y,
                                          struct gcnsolve_result *result);
  /* Set up the preconditioner from the present values.  The result names it.  */
  enum gcnsolve_status gcnsolve_prepare (struct gcnsolve *handle, struct gcnsolve_result *result);
  /* Z = M^-1 R with the preconditioner that was last set up, even after gcnsolve_update.  It is linear to the
     handle's precision, and symmetric if A is.  */
  enum gcnsolve_status gcnsolve_precondition (struct gcnsolve *handle, const double *r, double *z,
                                              struct gcnsolve_result *result);

  /* The names that gcn-solve uses, indexed by the enumerations and ended by NULL.  */
  extern const char *const gcnsolve_api_names[], *const gcnsolve_method_names[], *const gcnsolve_preconditioner_names[],
                                                                                     *const gcnsolve_precision_names[];

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
