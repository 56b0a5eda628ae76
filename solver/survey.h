/* survey.h - Find out what the caller has not said about a matrix: its blocks, and whether it is definite.  */
#pragma once
#include "solver/matrix.h"

/* The size of block that would store the scalar matrix M in the least room.  */
int32_t detect_block_size (const struct bsr *m);
/* Describe the values of the scalar matrix M as blocks of size B where they lie, if that can be done.  */
bool view_as_blocks (struct context *context, const struct bsr *m, int32_t b, struct bsr *view);

enum character
{
  GENERAL,
  NEARLY_DEFINITE, /* But for a few rows, such as those of boundary conditions.  */
  DEFINITE         /* Symmetric, with diagonal entries of one sign.  */
};

/* A guess from some rows spread over M.  */
enum character guess_character (struct context *context, const struct matrix *m);
