/* interface.h - What the library and a kernel module agree on.

   Block rows are permuted and grouped into slices of 64, one row to a lane.  A row's position is 64 * slice + lane.
   With B unknowns to a row, a vector stores a slice as [B][64], and a matrix stores one block for each of a slice's
   rows as a tile, [B columns][B rows][64].  So every inner loop runs over 64 adjacent numbers.  After its last slice
   a vector has a ghost slice of zeros, which padding refers to.

   Pointers in a kernel's arguments are device pointers.  Untyped ones hold numbers of the kernel's precision.  */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ROUTINE marks a function that kernels call.  OpenMP finds them by itself.  */
#ifdef _OPENACC
#define ROUTINE _Pragma ("acc routine seq")
#else
#define ROUTINE
#endif
#define INLINE static inline __attribute__ ((always_inline))

enum
{
  LANES = 64,
  MAX_BLOCK = 8,
  MAX_MEMBERS = 8,     /* Rows that merge into one.  */
  MAX_TERMS = 32,      /* Vectors in one linear combination.  */
  STRETCH = 8 * LANES, /* A work item of the kernels that know nothing of blocks.  Vectors are padded to it.  */
  LONG_ROW = 2048,     /* Longer rows are not searched, which would take quadratic time.  */
  TOTAL_WIDTH = 1024,  /* Numbers that one item adds up.  */
  NO_ROW = -1
};

enum block_order
{
  ROW_MAJOR,
  COLUMN_MAJOR,
  SCALAR_ROWS /* The values of scalar CSR whose blocks are all full.  */
};

/* Block CSR in the caller's numbering.  No row is empty or names a column twice.  */
struct bsr
{
  int32_t rows, block;
  int32_t base; /* Of COLUMNS.  OFFSETS start at 0.  */
  enum block_order order;
  const int64_t *offsets;
  const int32_t *columns;
  const double *values;
};

/* Element (p, q) of a row's k-th block is at first + k * block + p * row + q * column.  */
struct steps
{
  int32_t block, row, column;
};

ROUTINE INLINE struct steps
block_steps (enum block_order order, int32_t b, int32_t row_length)
{
  return (struct steps){ order == SCALAR_ROWS ? b : b * b,
                         order == SCALAR_ROWS ? b * row_length
                         : order == ROW_MAJOR ? b
                                              : 1,
                         order == COLUMN_MAJOR ? b : 1 };
}

/* Where a vector holds the first unknown of the row at POSITION.  The others follow at steps of LANES.  */
ROUTINE INLINE int32_t
vector_index (int32_t position, int32_t b)
{
  return position + (position & -LANES) * (b - 1);
}

/* A matrix with each row divided by a pivot block E, and split as  E^-1 A = I - N - L - U.  */
struct packed
{
  int32_t slices, block;
  const int32_t *row_at, *position_of;
  const int64_t *lower, *upper; /* Each slice's first tile in L and in U.  The ghost slice has none.  */
  int32_t *columns;             /* [tile][64] positions.  */
  void *tiles;
  void *factors;  /* The preconditioner is (I - L)(I - U) with these tiles.  They are TILES but for ILU(0).  */
  void *diagonal; /* N, a tile for each slice; NULL when E is the diagonal of A.  */
  void *inverse;  /* E^-1.  */
  void *pivot;    /* E, or NULL when no one needs it.  */
};

enum parts
{
  LOWER = 1,
  UPPER = 2
};

/* A kernel leaves its J-th sum in parts, as the J-th run of LENGTH numbers in VALUES.  */
struct sums
{
  double *values;
  int32_t length;
};

/* A target may run all the colours of a triangular solve in one launch.  Each group of threads then sets its place in
   MARKS to MARK when its rows are solved, and waits for the marks of the rows that it needs.  */
struct relay
{
  uint32_t *marks; /* NULL for a launch to each colour.  */
  uint32_t mark;
};

/* Fill MATRIX from SOURCE, with the pivots of ILU(0) if it has factors of its own, else of DILU if it has a diagonal.
   Each part of the sum is 1 + the number of a row with a singular pivot, or 0.  */
struct factor_args
{
  struct packed matrix;
  struct bsr source;
  bool split; /* Otherwise every tile belongs to U.  */
  struct sums sums;
};

/* OUT = RHS + PARTS * IN.  With IN the same as OUT, and colour by colour, this is a triangular solve or a sweep of
   Gauss-Seidel.  The sum, if wanted, is |OUT - IN|^2.  */
struct sweep_args
{
  struct packed matrix;
  unsigned parts;
  const void *rhs, *in;
  void *out;
  struct sums sums;
  struct relay relay;
};

/* Given T = (I - U)^-1 IN, solve (I - L) W = IN - T - N T, and set OUT = T + W.  W overwrites T.  With a PROBE, the
   sums are |OUT|^2 and OUT . PROBE.  */
struct eisenstat_args
{
  struct packed matrix;
  const void *in, *probe;
  void *t, *out;
  struct sums sums;
  struct relay relay;
};

/* OUT = (I - N - L - U) IN, with the same sums.  */
struct multiply_args
{
  struct packed matrix;
  const void *in, *probe;
  void *out;
  struct sums sums;
};

/* OUT = TILES * IN, with one tile for each slice.  The sum is |OUT|^2.  */
struct scale_args
{
  const void *tiles, *in;
  void *out;
  struct sums sums;
};

/* The sum is X . (TILES * Y).  */
struct weigh_args
{
  const void *tiles, *x, *y;
  struct sums sums;
};

/* OUT = E (RHS - (I - L - U) X).  With no RHS, X is known to solve (I - L) X = RHS.  */
struct defect_args
{
  struct packed matrix;
  const void *rhs, *x;
  void *out;
};

/* Each row of COARSE becomes the sum of its MEMBERS, [slice][MAX_MEMBERS][64], in FINE, times INVERSE if given.  */
struct coarsen_args
{
  const int32_t *members;
  const void *inverse, *fine;
  void *coarse;
};

/* Add to each row of FINE WEIGHT times the row of COARSE that PARENTS names.  */
struct prolong_args
{
  const int32_t *parents;
  double weight;
  const void *coarse;
  void *fine;
};

/* OUT = MATRIX * IN, with MATRIX stored as [SIZE / 64][SIZE][64].  */
struct dense_args
{
  int32_t size;
  const void *matrix, *in;
  void *out;
};

/* A product of two scalars on the device over that of two more, by their numbers; or 0 where that is not finite.
   Scalar 0 is 1, and with that as the first divisor there is no quotient.  */
struct quotient
{
  uint8_t over[2], under[2];
};

/* Form the sum of COUNT weighted TERMS, and store it if there is an OUT.  The sums are its squared norm, then its
   products with the PROBE_COUNT PROBES.  A weight is multiplied by its quotient of SCALARS, if it has one.  */
struct combine_args
{
  void *out;
  int32_t count, probe_count;
  const double *scalars;
  double weights[MAX_TERMS];
  struct quotient quotients[MAX_TERMS];
  const void *terms[MAX_TERMS], *probes[MAX_TERMS];
  struct sums sums;
};

/* OUT = FACTOR * (B - A X), computed in double precision.  B, X and OUT may be NULL.  OUT is in slices if there is
   a POSITION_OF.  The sums are the squared norm and the 1-norm of the result.  */
struct residual_args
{
  struct bsr matrix;
  const double *b, *x;
  double factor;
  const int32_t *position_of;
  void *out;
  struct sums sums;
};

/* X += WEIGHT * STEP, where STEP is laid out as a residual is.  */
struct correct_args
{
  int32_t rows;
  const int32_t *position_of;
  double weight;
  const void *step;
  double *x;
};

/* Sum the rows and columns of SOURCE by GROUP into VALUES, which have the sorted, row-major pattern TARGET.  If
   TARGET's blocks are larger, then SOURCE is scalar and the members of a group lie side by side in a block.  */
struct merge_args
{
  struct bsr source, target;
  const int32_t *group;   /* Or NO_ROW for a row that is left out.  */
  const int32_t *members; /* [target row][MAX_MEMBERS], padded with NO_ROW.  */
  double *values;
};

/* Look at every STRIDE-th row, 64 of them to an item.  The sums count unsymmetric rows, and positive and other diagonal
 * entries.  */
struct sample_args
{
  struct bsr matrix;
  int32_t stride;
  struct sums sums;
};

/* Add up the parts of sums, TOTAL_WIDTH at a time.  An item makes one part of OUT.  */
struct total_args
{
  struct sums in, out;
};

struct clear_args
{
  int32_t *words;
  int64_t count;
};

/* Work items run in STAGES; stage I, items BOUNDS[I] to BOUNDS[I + 1], needs the results of those before it.  */
struct schedule
{
  const int32_t *bounds; /* On the host.  */
  int32_t stages;
  bool backward;
  bool is_relayed; /* The kernel keeps the order by itself.  */
  int32_t cost;    /* Roughly how many rows of 64 numbers an item reads.  */
  int32_t block;   /* For the BLOCK_KERNELS.  */
};

static inline bool
costs_more_than (const struct schedule *schedule, int32_t cost_of_stage)
{
  const int64_t items = schedule->bounds[schedule->stages] - schedule->bounds[0];
  return items * schedule->cost > (int64_t)cost_of_stage * schedule->stages;
}

/* clang-format off */
#define BLOCK_KERNELS(X) \
  X (factor) X (sweep) X (eisenstat) X (multiply) X (scale) X (weigh) X (defect) X (coarsen) X (prolong) X (residual) \
  X (correct)
/* clang-format on */
#define FLAT_KERNELS(X) X (dense) X (combine)
#define REAL_KERNELS(X) BLOCK_KERNELS (X) FLAT_KERNELS (X)
#define PLAIN_KERNELS(X) X (merge) X (sample) X (total) X (clear)
#define KERNEL_MEMBER(name) void (*name) (const struct name##_args *args, struct schedule schedule);

struct real_kernels
{
  size_t real_size;
  REAL_KERNELS (KERNEL_MEMBER)
};

/* Kernels on a device run in order, but may not start until FINISH is called.  The rest does not wait for them.
   Functions that can fail return false or NULL.  */
struct device_access
{
  bool (*select) (int device); /* For the calling thread.  It fails if regions would run on the host.  */
  bool (*finish) (void);
  void *(*allocate) (size_t size);
  void (*release) (void *memory);
  bool (*upload) (void *to, const void *from, size_t size);
  bool (*download) (void *to, const void *from, size_t size);
};

struct extent
{
  int32_t slices, block;
  int32_t row_length; /* The mean, rounded up.  */
};

struct module
{
  const struct real_kernels *in_single, *in_double;
  PLAIN_KERNELS (KERNEL_MEMBER)
  int32_t (*choose_colours) (struct extent matrix);
  int32_t marks_per_item;             /* Of a relay, or 0 if it runs none.  */
  int32_t sums_per_item;              /* The parts that it leaves.  */
  const struct device_access *device; /* NULL on host threads.  */
};

/* The one symbol that a module exports.  */
#define MODULE_SYMBOL "gcnsolve_module"
extern const struct module gcnsolve_module __attribute__ ((visibility ("default")));
extern const struct real_kernels single_kernels, double_kernels;
extern const struct device_access device_access;
