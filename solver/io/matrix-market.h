/* matrix-market.h - Read real matrices and vectors in Matrix Market format.  */
#pragma once
#include "../../common/error.h"
#include "sparse.h"

#include <stddef.h>

struct mtx_source
{
  const char *name; /* For messages.  */
  /* Store up to SIZE bytes and return their number: 0 at the end, or -1 with the cause in *PROBLEM.  */
  ptrdiff_t (*read) (void *stream, char *buffer, size_t size, const char **problem);
  void *stream;
  int64_t rhs_rows; /* Unless 0, it must hold one vector of this length.  */
};

enum mtx_shape
{
  MTX_ANY_SHAPE,
  MTX_SYSTEM /* Square, with enough entries to give each row one.  */
};

/* Read SOURCE into MATRIX, with symmetric storage expanded and repeated entries summed.  Zeros that a coordinate file
   stores are kept.  A vector becomes one column.  On failure ERR names the line, and there is nothing to free.  */
bool mtx_read (const struct mtx_source *source, enum mtx_shape shape, struct sparse *matrix, struct gcn_error *err);

/* The same for the uncompressed file PATH.  */
bool mtx_read_file (const char *path, enum mtx_shape shape, struct sparse *matrix, struct gcn_error *err);
