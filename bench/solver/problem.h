/* problem.h - What the solver's benchmark programs share: a model problem, and the judge of a solution.  */
#pragma once
#include "solver/io/problems.h"

#include <err.h>
#include <math.h>
#include <string.h>

struct problem
{
  struct sparse a;
  int64_t unknowns;
  double *b, *x;
};

static inline struct problem
make_problem (const char *name)
{
  struct problem p;
  const char *complaint = generate_named (name, &p.a);
  if (complaint)
    errx (2, "%s %s", name, complaint);
  p.unknowns = (int64_t)p.a.rows * p.a.block_size;
  if (!(p.b = calloc (2 * (size_t)p.unknowns, sizeof *p.b)))
    err (2, NULL);
  p.x = p.b + p.unknowns;
  for (int64_t i = 0; i < p.unknowns; i++)
    p.b[i] = generic_element (i);
  return p;
}

static inline void
free_problem (struct problem *p)
{
  free (p->b);
  sparse_free (&p->a);
}

static inline size_t
values_bytes (const struct sparse *a)
{
  return sizeof (double) * (size_t)a->offsets[a->rows] * (size_t)(a->block_size * a->block_size);
}

/* Of its three arrays.  */
static inline double
matrix_bytes (const struct sparse *a)
{
  return (double)values_bytes (a) + 4.0 * (double)a->offsets[a->rows] + 8.0 * a->rows;
}

/* |b - A x| / |b|, on the host.  */
static inline double
true_residual (const struct problem *p)
{
  double r_squared = 0, b_squared = 0;
#pragma omp parallel for reduction(+ : r_squared, b_squared)
  for (int32_t row = 0; row < p->a.rows; row++)
    {
      struct sparse one_row = p->a;
      one_row.rows = 1;
      one_row.offsets += row;
      double product[8];
      sparse_multiply (&one_row, p->x, product);
      for (int32_t i = 0; i < one_row.block_size; i++)
        {
          const double b = p->b[(int64_t)row * one_row.block_size + i];
          r_squared += (b - product[i]) * (b - product[i]);
          b_squared += b * b;
        }
    }
  return sqrt (r_squared / b_squared);
}

static inline unsigned
find_name (const char *name, const char *const *names)
{
  for (unsigned i = 0; names[i]; i++)
    if (strcmp (name, names[i]) == 0)
      return i;
  errx (2, "unknown name %s", name);
}
