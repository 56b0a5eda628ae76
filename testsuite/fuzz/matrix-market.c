/* A Matrix Market file, arriving in pieces: it is refused with a message, or becomes a well-formed matrix.  */
#include "solver/io/matrix-market.h"
#include "testsuite/fuzz/fuzz.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

struct input
{
  const uint8_t *data;
  size_t left, piece;
};

static ptrdiff_t
read_piece (void *stream, char *buffer, size_t size, const char **problem)
{
  (void)problem;
  struct input *input = stream;
  size = MIN (size, MIN (input->left, input->piece));
  memcpy (buffer, input->data, size);
  input->data += size;
  input->left -= size;
  return (ptrdiff_t)size;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  struct input input = { data, size, size % 2 ? SIZE_MAX : 7 };
  struct sparse matrix;
  struct gcn_error error = { "" };
  /* Of any other shape, a file of two lines may truly be a matrix of a billion empty rows.  */
  if (!mtx_read (&(struct mtx_source){ "input", read_piece, &input, 0 }, MTX_SYSTEM, &matrix, &error))
    {
      REQUIRE (error.message[0]);
      return 0;
    }
  REQUIRE (matrix.rows == matrix.columns && matrix.offsets[0] == 0);
  for (int32_t row = 0; row < matrix.rows; row++)
    for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; k++)
      REQUIRE (matrix.indices[k] < matrix.columns && !isnan (matrix.values[k])
               && matrix.indices[k] > (k > matrix.offsets[row] ? matrix.indices[k - 1] : -1));
  sparse_free (&matrix);
  return 0;
}
