/* rectangle.h - Blocking copies of 2-D and 3-D parts of arrays, in few round trips.  The host's side is packed into a
   staging buffer, so only the device's side must suit the copy engine.  */
#pragma once
#include "plugin/copy.h"

struct gcn_rectangle_side
{
  char *start;                   /* The first byte to copy.  */
  size_t row_pitch, plane_pitch; /* In bytes.  */
};

struct gcn_rectangle
{
  struct gcn_device *device;
  enum gcn_direction direction;
  size_t row_size, rows, planes;
  struct gcn_rectangle_side to, from;
};

/* Pending means that the engine cannot do it, and that nothing has been copied: go row by row.  */
enum gcn_state gcn_rectangle_copy (const struct gcn_rectangle *rectangle, struct gcn_error *err);
