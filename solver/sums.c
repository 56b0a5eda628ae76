#include "solver/sums.h"

enum
{
  FIRST_PASSING_SCALAR = FIRST_METHOD_SCALAR + METHOD_SCALARS,
  MOST_SUMS = MAX_TERMS + 1
};

struct sums
prepare_sums (struct context *context, int32_t items, int32_t count)
{
  if (!context->scalars)
    {
      context->scalars = device_allocate (context, FOR_HANDLE, sizeof (double) * (FIRST_PASSING_SCALAR + MOST_SUMS));
      upload (context, context->scalars, &(double){ 1 }, sizeof (double));
    }
  /* The shorter sums that they become follow them.  */
  const int32_t length = items * context->module->sums_per_item;
  const size_t size = sizeof (double) * (size_t)(length + length / (TOTAL_WIDTH / 2) + 4) * (size_t)count;
  if (size > context->sums_capacity)
    {
      context->sums = device_allocate (context, FOR_HANDLE, 2 * size);
      context->sums_capacity = 2 * size;
    }
  return (struct sums){ context->sums, length };
}

void
keep_totals (struct context *context, struct sums sums, int32_t count, int32_t first)
{
  struct total_args args = { .out = sums };
  do
    {
      args.in = args.out;
      args.out.length = (int32_t)divide_up (args.in.length, TOTAL_WIDTH);
      args.out.values
          = args.out.length > 1 ? args.in.values + (int64_t)args.in.length * count : context->scalars + first;
      context->module->total (&args, ALL_AT_ONCE (args.out.length * count, 1, TOTAL_WIDTH / LANES));
    }
  while (args.out.length > 1);
}

void
fetch_scalars (struct context *context, double scalars[FIRST_METHOD_SCALAR + METHOD_SCALARS])
{
  download (context, scalars, context->scalars, sizeof (double) * FIRST_PASSING_SCALAR);
}

void
total_sums (struct context *context, struct sums sums, int32_t count, double *totals)
{
  keep_totals (context, sums, count, FIRST_PASSING_SCALAR);
  download (context, totals, context->scalars + FIRST_PASSING_SCALAR, sizeof (double) * (size_t)count);
}
