/* direct.h - Sparse LU with pivoting, on the host, by KLU.  */
#pragma once
#include "solver/matrix.h"

#include <suitesparse/klu.h>

/* Starts as all zeros.  */
struct direct
{
  klu_l_common common;
  klu_l_symbolic *symbolic;
  klu_l_numeric *numeric;
  SuiteSparse_long *offsets, *columns;
};

/* Order the pattern of M, and return about how many operations its factorisation takes.  */
double direct_analyse (struct context *context, struct direct *direct, const struct bsr *m);

/* Factorise M, with its diagonal multiplied by 1 + SHIFT.  Return a scalar row that has no pivot, or NO_ROW.  */
int32_t direct_factor (struct context *context, struct direct *direct, const struct bsr *m, double shift);

/* Overwrite COUNT right-hand sides, one after another in VECTORS, with their solutions.  */
void direct_solve (struct direct *direct, double *vectors, int32_t count);
void direct_free (struct direct *direct);
