/* problems.h - Model problems on a grid of N x N x N cells.  A generator fails only for lack of memory.  */
#pragma once
#include "sparse.h"

#include <stdbool.h>

/* The 7-point Laplacian: 6 on the diagonal and -1 for each neighbour inside the grid.  */
bool generate_poisson (int32_t n, struct sparse *matrix);

/* A backward Euler step of the compressible Euler equations, split after Steger and Warming: 5 x 5 blocks.  */
bool generate_euler (int32_t n, double cfl, struct sparse *matrix);
/* The same flow on the nodes of an irregular mesh of tetrahedra, with 15 blocks a row on average.  The nodes are
   numbered layer by layer, or at random.  */
bool generate_tetra (int32_t n, double cfl, struct sparse *matrix);
bool generate_shuffled_tetra (int32_t n, double cfl, struct sparse *matrix);

/* By a name such as euler:40:1000.  Return NULL, or the rest of a sentence that starts with NAME.  */
bool is_generated (const char *name);
const char *generate_named (const char *name, struct sparse *matrix);

/* Element R of a vector that no method is partial to.  All ones would lie in multigrid's coarse space.  */
static inline double
generic_element (int64_t r)
{
  const double turns = 0.6180339887498949 * (double)r;
  return turns - (double)(int64_t)turns;
}

/* Allocate MATRIX with room for WIDTH blocks a row, all zeros.  */
bool allocate_grid (int32_t n, int32_t block_size, int32_t width, struct sparse *matrix);
