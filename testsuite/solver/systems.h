/* systems.h - Seeded linear systems in every form that the library takes, with a residual of the tests' own.  */
#pragma once
#include "include/gcnsolve.h"
#include "solver/io/sparse.h"

uint32_t random_below (uint32_t limit);
double random_value (void); /* From -1 to 1.  */

/* A diagonally dominant matrix with a random pattern, which is symmetric only if the values are.  */
struct sparse random_matrix (int32_t rows, int32_t block_size, bool is_symmetric);

/* How a matrix is written down.  */
struct form
{
  enum gcnsolve_format format;
  int32_t base;
  bool is_wide, is_shuffled, has_repeats, drops_zeros;
};

struct form random_form (void);
struct gcnsolve_matrix write_down (const struct sparse *a, struct form form);
int64_t entry_count (const struct gcnsolve_matrix *matrix);
void free_written (struct gcnsolve_matrix *matrix);

double *random_vector (const struct sparse *a);
double relative_residual (const struct sparse *a, const double *b, const double *x);
