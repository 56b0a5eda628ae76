/* level.h - A packed matrix in one precision, and the operations on its vectors.  */
#pragma once
#include "solver/layout.h"

struct level
{
  struct context *context;
  const struct real_kernels *kernels;
  struct layout layout;
  struct packed matrix;
  int32_t stretches; /* Of a vector.  */
  uint32_t *marks;   /* For relays, if the device runs them.  */
};

/* Lay out PATTERN.  Vectors can then be made.  */
void level_analyse (struct level *level, const struct bsr *pattern, const int32_t *order, int32_t colouring);
/* Make room for the matrix, with the factors that PRECONDITIONER needs.  */
void level_allocate (struct level *level, enum gcnsolve_preconditioner preconditioner, bool keeps_pivots);
/* Pack and factorise SOURCE.  Return a row whose pivot is singular, or NO_ROW.  */
int32_t level_factor (const struct level *level, const struct bsr *source);

#define ALL_SLICES(level, blocks_per_row)                                                                              \
  ALL_AT_ONCE ((level)->layout.slices, (level)->matrix.block,                                                          \
               (blocks_per_row) * (level)->matrix.block * (level)->matrix.block)
/* With a RELAY to fill in, for a kernel in which a row needs only the earlier rows that its columns name.  */
struct schedule by_colour (const struct level *level, bool backward, struct relay *relay);
int32_t mean_width (const struct level *level);

void *new_vector (const struct level *level);
void clear_vector (const struct level *level, void *vector);

/* Solve (I - L) X = RHS or (I - U) X = RHS with the factors.  RHS may be X.  */
void solve_triangle (const struct level *level, enum parts part, const void *rhs, void *x);

/* OUT = E^-1 IN.  Return the parts of |OUT|^2.  */
struct sums divide_by_pivots (const struct level *level, const void *in, void *out);

/* The arguments for OUT = A X, and for OUT = X + A Y.  */
#define SCALED(out_, a, x) (&(struct combine_args){ .out = (out_), .count = 1, .weights = { a }, .terms = { x } })
#define UPDATE(out_, x, a, y)                                                                                          \
  (&(struct combine_args){ .out = (out_), .count = 2, .weights = { 1, a }, .terms = { x, y } })

/* Run the kernel of that name: without its sums; keeping them as the scalars from FIRST on; or waiting for them, to
   return the result's norm and store its PRODUCTS with the probes.  */
void combine (const struct level *level, struct combine_args *args);
void combine_and_keep (const struct level *level, struct combine_args *args, int32_t first);
double combine_and_measure (const struct level *level, struct combine_args *args, double *products);
double vector_norm (const struct level *level, const void *x);

/* Set SCALAR to X . E Y: the inner product in which the packed form of a symmetric matrix is symmetric.  */
void keep_weighted_dot (const struct level *level, const void *x, const void *y, int32_t scalar);
