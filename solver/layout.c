#include "solver/layout.h"

#include "solver/ordering.h"

#include <stdlib.h>
#include <string.h>

enum
{
  SORT_WINDOW = 16 * LANES /* Rows change places only within this, to keep neighbours close.  */
};

/* How many of a row's blocks fall in L and in U.  */
struct widths
{
  int32_t lower, upper;
};

/* Return false if two neighbours have the same colour.  */
static bool
count_widths (const struct bsr *m, const int32_t *colour, struct widths *widths)
{
  bool clashes = false;
#pragma omp parallel for reduction(| : clashes) if (block_count(m) > PARALLEL_ENTRIES)
  for (int32_t row = 0; row < m->rows; row++)
    {
      int32_t lower = 0, same = 0, diagonal = 0;
      EACH_ENTRY (m, row, k)
        {
          lower += colour[column_of (m, k)] < colour[row];
          same += colour[column_of (m, k)] == colour[row];
          diagonal += column_of (m, k) == row;
        }
      widths[row] = (struct widths){ lower, row_length (m, row) - lower - diagonal };
      clashes |= same > diagonal;
    }
  return !clashes;
}

/* Start each colour on a slice of its own.  */
static void
place_rows (struct context *context, int32_t rows, const int32_t *order, const int32_t *colour, int32_t largest,
            struct layout *layout)
{
  int64_t *next = HOST_ARRAY (context, SCRATCH, int64_t, largest + 1);
  for (int32_t row = 0; row < rows; row++)
    next[colour[row]]++;
  layout->bounds = HOST_ARRAY (context, FOR_METHOD, int32_t, largest + 2);
  for (int32_t c = 0; c <= largest; c++)
    if (next[c] > 0)
      {
        const int32_t slices = (int32_t)divide_up (next[c], LANES);
        next[c] = (int64_t)layout->slices * LANES;
        layout->bounds[++layout->colours] = layout->slices += slices;
      }
  layout->row_at = HOST_ARRAY (context, FOR_SETUP, int32_t, (int64_t)layout->slices *LANES);
  for (int32_t c = 1; c <= layout->colours; c++)
    memset (layout->row_at + (int64_t)(layout->bounds[c] - 1) * LANES, NO_ROW, sizeof (int32_t) * LANES);
  for (int32_t i = 0; i < rows; i++)
    layout->row_at[next[colour[row_in_order (order, i)]]++] = row_in_order (order, i);
}

/* A slice is as wide as its widest row.  L comes before U in memory.  */
static void
place_tiles (const struct widths *widths, struct layout *layout)
{
  int64_t *lower = layout->lower, *upper = layout->upper;
#pragma omp parallel for if (layout->slices > PARALLEL_ENTRIES / LANES)
  for (int32_t s = 0; s < layout->slices; s++)
    {
      struct widths widest = { 0, 0 };
      for (int32_t position = s * LANES; position < (s + 1) * LANES && layout->row_at[position] != NO_ROW; position++)
        {
          const struct widths own = widths[layout->row_at[position]];
          widest.lower = own.lower > widest.lower ? own.lower : widest.lower;
          widest.upper = own.upper > widest.upper ? own.upper : widest.upper;
          layout->position_of[layout->row_at[position]] = position;
        }
      lower[s + 1] = widest.lower;
      upper[s + 1] = widest.upper;
    }
  lower[layout->slices + 1] = upper[layout->slices + 1] = 0;
  for (int32_t s = 0; s <= layout->slices; s++)
    lower[s + 1] += lower[s];
  upper[0] = lower[layout->slices];
  for (int32_t s = 0; s <= layout->slices; s++)
    upper[s + 1] += upper[s];
  layout->tiles = upper[layout->slices];
}

static int
compare_widths (const void *left, const void *right, void *all_widths)
{
  const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
  const struct widths *widths = all_widths;
  if (a == NO_ROW || b == NO_ROW)
    return (a == NO_ROW) - (b == NO_ROW);
  if (widths[a].lower != widths[b].lower)
    return widths[a].lower - widths[b].lower;
  return widths[a].upper != widths[b].upper ? widths[a].upper - widths[b].upper : a - b;
}

static void
sort_by_width (struct widths *widths, struct layout *layout)
{
#pragma omp parallel if (layout->slices > PARALLEL_ENTRIES / LANES / 8)
  for (int32_t c = 0; c < layout->colours; c++)
    {
      const int32_t end = layout->bounds[c + 1] * LANES;
#pragma omp for nowait
      for (int32_t first = layout->bounds[c] * LANES; first < end; first += SORT_WINDOW)
        qsort_r (layout->row_at + first, (size_t)(end - first < SORT_WINDOW ? end - first : SORT_WINDOW),
                 sizeof (int32_t), compare_widths, widths);
    }
}

struct layout
lay_out (struct context *context, const struct bsr *pattern, const int32_t *order, int32_t colouring)
{
  const int32_t rows = pattern->rows;
  struct layout layout = { .is_split = colouring != ONE_COLOUR };
  int32_t *colour = HOST_ARRAY (context, SCRATCH, int32_t, rows);
  struct widths *widths = HOST_ARRAY (context, SCRATCH, struct widths, rows);
  int32_t largest = layout.is_split ? colour_rows (context, pattern, order, colouring, colour) : 0;
  if (!count_widths (pattern, colour, widths) && layout.is_split)
    {
      const struct bsr graph = symmetrise (context, pattern);
      memset (colour, 0, sizeof *colour * (size_t)rows);
      largest = colour_rows (context, &graph, order, colouring, colour);
      count_widths (pattern, colour, widths);
    }

  place_rows (context, rows, order, colour, largest, &layout);
  layout.position_of = HOST_ARRAY (context, FOR_METHOD, int32_t, rows);
  layout.lower = HOST_ARRAY (context, FOR_METHOD, int64_t, layout.slices + 2);
  layout.upper = HOST_ARRAY (context, FOR_METHOD, int64_t, layout.slices + 2);
  place_tiles (widths, &layout);
  const double most_padding = 1.15;
  if ((double)layout.tiles * rows / layout.slices > most_padding * (double)(block_count (pattern) - rows))
    {
      sort_by_width (widths, &layout);
      place_tiles (widths, &layout);
    }
  return layout;
}
