/* sums.h - Finish the sums that kernels leave in parts.  The order of the additions is fixed, so that a solve gives
   the same bits every time.  */
#pragma once
#include "solver/context.h"

/* The scalars on the device, by number.  The first is 1, and those from FIRST_METHOD_SCALAR keep their values.  */
enum
{
  FIRST_METHOD_SCALAR = 1,
  METHOD_SCALARS = 15
};

/* Room for a kernel's COUNT sums over ITEMS, until the next call.  */
struct sums prepare_sums (struct context *context, int32_t items, int32_t count);

/* Put the COUNT totals into the scalars from FIRST on.  This does not wait for the device.  */
void keep_totals (struct context *context, struct sums sums, int32_t count, int32_t first);
void fetch_scalars (struct context *context, double scalars[FIRST_METHOD_SCALAR + METHOD_SCALARS]);

/* Wait for the totals, and bring them to the host.  */
void total_sums (struct context *context, struct sums sums, int32_t count, double *totals);

static inline double
total_sum (struct context *context, struct sums sums)
{
  double total;
  total_sums (context, sums, 1, &total);
  return total;
}
