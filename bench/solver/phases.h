/* phases.h - How the programs that run on a GPU repeat a solve, and the lines that they print.  */
#pragma once
#include "bench/solver/problem.h"

#include <stdio.h>

struct phases
{
  double analysis, setup, solve;
  int32_t iterations;
  int32_t rounds;
  double spent;
};

/* Keep the best set-up plus solve, and tell whether to do another.  A long solve needs no warming up.  */
static inline bool
note_round (struct phases *best, double setup, double solve, int32_t iterations)
{
  const int32_t most_rounds = 5;
  const double enough_seconds = 1;
  if (best->rounds++ == 0 || setup + solve < best->setup + best->solve)
    {
      best->setup = setup;
      best->solve = solve;
      best->iterations = iterations;
    }
  best->spent += setup + solve;
  return best->rounds < most_rounds && best->spent < enough_seconds;
}

/* MEMORY is what is in use on the device for the problem, in bytes.  The solution must be back on the host.  The last
   figure is the rate at which an iteration reads, if it is one sweep of block Jacobi: the blocks off the diagonal
   with their columns, and two vectors, and it writes a third.  */
static inline void
print_phases (const char *name, const struct phases *best, const struct problem *p, double memory)
{
  const double blocks = (double)(p->a.offsets[p->a.rows] - p->a.rows);
  const double sweep_bytes = blocks * (8 * p->a.block_size * p->a.block_size + 4) + 24.0 * (double)p->unknowns;
  printf ("solve %s %f %f %f %d %.2e %.2f %lld %.0f\n", name, best->analysis, best->setup, best->solve,
          best->iterations, true_residual (p), memory / matrix_bytes (&p->a), (long long)p->unknowns,
          sweep_bytes * best->iterations / best->solve / 1e9);
  fflush (stdout);
}

/* A product must read the matrix and one vector, and write another.  */
static inline void
print_product (const char *name, const struct problem *p, double seconds)
{
  printf ("product %s %f %.0f\n", name, seconds, (matrix_bytes (&p->a) + 16.0 * (double)p->unknowns) / seconds / 1e9);
}
