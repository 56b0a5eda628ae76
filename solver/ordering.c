#include "solver/ordering.h"

#include <math.h>
#include <stdlib.h>

/* A good numbering of a 3-D mesh keeps neighbours within about one plane, of n^(2/3) rows.  */
static bool
is_scattered (const struct bsr *graph)
{
  double distance = 0, count = 0;
  for (int32_t row = 0; row < graph->rows; row += graph->rows / 1000 + 1)
    EACH_ENTRY (graph, row, k)
      {
        distance += abs (column_of (graph, k) - row);
        count++;
      }
  return distance / count > 1.5 * pow (graph->rows, 2.0 / 3);
}

/* Append to QUEUE, breadth first, the rows that SEED leads to and whose MARKS are below MARK.  Return its length.  */
static int32_t
search (const struct bsr *graph, int32_t seed, uint8_t *marks, uint8_t mark, int32_t *queue)
{
  const int32_t most_to_sort = 32;
  int32_t length = 0;
  if (marks[seed] < mark)
    marks[queue[length++] = seed] = mark;
  for (int32_t head = 0; head < length; head++)
    {
      const int32_t first_child = length;
      EACH_ENTRY (graph, queue[head], k)
        {
          const int32_t row = column_of (graph, k);
          if (marks[row] >= mark)
            continue;
          marks[row] = mark;
          int32_t place = length++;
          for (; place > first_child && length - first_child <= most_to_sort
                 && row_length (graph, queue[place - 1]) > row_length (graph, row);
               place--)
            queue[place] = queue[place - 1];
          queue[place] = row;
        }
    }
  return length;
}

const int32_t *
order_rows (struct context *context, const struct bsr *graph)
{
  enum
  {
    PROBED = 1,
    PLACED
  };
  if (!is_scattered (graph))
    return NULL;
  int32_t *order = HOST_ARRAY (context, FOR_SETUP, int32_t, graph->rows), placed = 0;
  uint8_t *marks = HOST_ARRAY (context, SCRATCH, uint8_t, graph->rows);
  for (int32_t seed = 0; seed < graph->rows; seed++)
    {
      /* Start from the far end of SEED's component.  In an unsymmetric pattern there may be no way back.  */
      const int32_t reached = search (graph, seed, marks, PROBED, order + placed);
      if (reached > 0)
        placed += search (graph, order[placed + reached - 1], marks, PLACED, order + placed);
      placed += search (graph, seed, marks, PLACED, order + placed);
    }
  for (int32_t low = 0, high = placed - 1; low < high; low++, high--)
    {
      const int32_t row = order[low];
      order[low] = order[high];
      order[high] = row;
    }
  return order;
}

int32_t
colour_rows (struct context *context, const struct bsr *graph, const int32_t *order, int32_t cycle, int32_t *colour)
{
  int32_t *depth = HOST_ARRAY (context, SCRATCH, int32_t, cycle ? graph->rows : 0);
  int32_t *barred_for = HOST_ARRAY (context, SCRATCH, int32_t, graph->rows + cycle + 2); /* 1 + a row, by colour.  */
  int32_t largest = 0;
  for (int32_t i = 0; i < graph->rows; i++)
    {
      const int32_t row = row_in_order (order, i);
      int32_t deepest = 0, chosen = 0;
      EACH_ENTRY (graph, row, k)
        {
          const int32_t column = column_of (graph, k);
          barred_for[colour[column]] = row + 1;
          if (cycle && depth[column] > deepest)
            deepest = depth[column];
        }
      for (int32_t step = 0; step < cycle && !chosen; step++)
        if (barred_for[1 + (deepest + step) % cycle] != row + 1)
          {
            chosen = 1 + (deepest + step) % cycle;
            depth[row] = deepest + step + 1;
          }
      if (!chosen)
        for (chosen = cycle + 1; barred_for[chosen] == row + 1;)
          chosen++;
      colour[row] = chosen;
      largest = chosen > largest ? chosen : largest;
    }
  return largest;
}

struct bsr
symmetrise (struct context *context, const struct bsr *graph)
{
  int64_t *offsets = HOST_ARRAY (context, SCRATCH, int64_t, graph->rows + 2);
  int32_t *columns = HOST_ARRAY (context, SCRATCH, int32_t, 2 * block_count (graph));
  for (int32_t row = 0; row < graph->rows; row++)
    EACH_ENTRY (graph, row, k)
      {
        offsets[row + 2]++;
        offsets[column_of (graph, k) + 2]++;
      }
  for (int32_t row = 1; row < graph->rows; row++)
    offsets[row + 1] += offsets[row];
  for (int32_t row = 0; row < graph->rows; row++)
    EACH_ENTRY (graph, row, k)
      {
        columns[offsets[row + 1]++] = column_of (graph, k);
        columns[offsets[column_of (graph, k) + 1]++] = row;
      }
  return (struct bsr){ .rows = graph->rows, .offsets = offsets, .columns = columns };
}
