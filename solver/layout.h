/* layout.h - Where each row and tile of a packed matrix goes.  The arrays are on the host.  */
#pragma once
#include "solver/matrix.h"

enum
{
  ONE_COLOUR = -1, /* Rows of a colour may then be neighbours.  */
  FEW_COLOURS = 0  /* Anything larger is the length of a cycle of colours.  */
};

struct layout
{
  int32_t slices, colours;
  int32_t *bounds; /* Each colour's first slice, and the end.  */
  int32_t *row_at, *position_of;
  int64_t *lower, *upper;
  int64_t tiles;
  bool is_split; /* Into L and U.  */
};

/* Lay out PATTERN, keeping ORDER within each colour as far as little padding allows.  */
struct layout lay_out (struct context *context, const struct bsr *pattern, const int32_t *order, int32_t colouring);
