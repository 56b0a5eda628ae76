/* aggregate.h - Group strongly coupled rows for multigrid.  */
#pragma once
#include "solver/matrix.h"

/* Pair rows, then pairs, then fours, visiting them in ORDER.  Rows that their diagonal dominates are left out, as the
   smoother solves them.  The groups last for the set-up.  */
struct groups aggregate (struct context *context, const struct bsr *m, const int32_t *order);
