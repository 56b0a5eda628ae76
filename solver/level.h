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
};

/* Lay out PATTERN.  Vectors can then be made.  */
void level_analyse (struct level *level, const struct bsr *pattern, const int32_t *order, int32_t colouring);
/* Make room for the matrix, with the factors that PRECONDITIONER needs.  */
void level_allocate (struct level *level, enum gcnsolve_preconditioner preconditioner, bool keeps_pivots);
/* Pack and factorise SOURCE.  Return a row whose pivot is singular, or NO_ROW.  */
int32_t level_factor (const struct level *level, const struct bsr *source);

#define ALL_SLICES(level, blocks_per_row)                                                                              \
  ALL_AT_ONCE ((level)->layout.slices, (blocks_per_row) * (level)->matrix.block * (level)->matrix.block)
struct schedule by_colour (const struct level *level, bool backward);
int32_t mean_width (const struct level *level);

void *new_vector (const struct level *level);
void clear_vector (const struct level *level, void *vector);

/* Solve (I - L) X = RHS or (I - U) X = RHS with the factors.  RHS may be X.  */
void solve_triangle (const struct level *level, enum parts part, const void *rhs, void *x);
void multiply (const struct level *level, const void *in, void *out);

/* Run the kernel of that name.  Return the result's norm and store its PRODUCTS with the probes; or else skip both.  */
double combine_and_measure (const struct level *level, struct combine_args *args, double *products);
void combine (const struct level *level, const struct combine_args *args);

/* X . E Y: the inner product in which the packed form of a symmetric matrix is symmetric.  */
double weighted_dot (const struct level *level, const void *x, const void *y);
