#include "solver/aggregate.h"

#include "solver/ordering.h"

#include <math.h>
#include <string.h>

static const double weakest_partner = 0.25; /* Relative to a group's strongest coupling.  */
static const double dominance = 5;
static const double tie = 1.001; /* Near ties go to the first, so that regular grids give regular groups.  */

/* Groups in the making.  Each has WIDTH places for members.  */
struct pairing
{
  int32_t count, width;
  int32_t *members;
};

/* The couplings of one group to the others.  */
struct couplings
{
  double *strength; /* By group; all zero between uses.  */
  int32_t *neighbours, count;
};

static double
block_size_squared (const struct bsr *m, int32_t row, int64_t entry)
{
  double sum = 0;
  for (int32_t p = 0; p < m->block; p++)
    for (int32_t q = 0; q < m->block; q++)
      sum += element_of (m, row, entry, p, q) * element_of (m, row, entry, p, q);
  return sum;
}

/* Each entry's strength, in 255ths of its row's strongest; and that in SCALE, or 0 for a row to leave out.  A scalar
   counts only if its sign is opposite to the diagonal's.  */
static void
weigh_row (const struct bsr *m, int32_t row, uint8_t *strength, float *scale, double unit)
{
  double diagonal = 0, sum = 0, lowest = 0, highest = 0;
  EACH_ENTRY (m, row, k)
    {
      const double value = m->block == 1 ? m->values[k] : sqrt (block_size_squared (m, row, k));
      const bool is_diagonal = column_of (m, k) == row;
      diagonal = is_diagonal ? value : diagonal;
      sum += is_diagonal ? 0 : fabs (value);
      lowest = !is_diagonal && value < lowest ? value : lowest;
      highest = !is_diagonal && value > highest ? value : highest;
    }
  const double strongest = m->block == 1 && diagonal > 0 ? lowest : highest;
  if (!(fabs (diagonal) < dominance * sum))
    return;
  scale[row] = (float)fmin (fmax (fabs (strongest) / unit, 1e-30), 1e30);
  const double factor = strongest != 0 ? 255 / strongest : 0;
  EACH_ENTRY (m, row, k)
    {
      const double weight = (m->block == 1 ? m->values[k] : sqrt (block_size_squared (m, row, k))) * factor + 0.5;
      strength[k] = weight > 0 && weight < 256 ? (uint8_t)weight : 0;
    }
}

struct weighed
{
  const struct bsr *m;
  uint8_t *strength;
  float *scale;
  int32_t *group;
};

static void
sum_couplings (const struct weighed *w, const int32_t *members, int32_t width, int32_t self, struct couplings *out)
{
  out->count = 0;
  for (int32_t i = 0; i < width && members[i] != NO_ROW; i++)
    EACH_ENTRY (w->m, members[i], k)
      {
        const int32_t other = w->group[column_of (w->m, k)];
        if (other == self || other == NO_ROW || w->strength[k] == 0)
          continue;
        if (out->strength[other] == 0)
          out->neighbours[out->count++] = other;
        out->strength[other] += (double)w->scale[members[i]] * w->strength[k];
      }
}

/* The strongest neighbour that has no PARENT yet, if it is strong enough.  */
static int32_t
choose_partner (struct couplings *couplings, const int32_t *parent)
{
  int32_t partner = NO_ROW;
  double strongest = 0, best = 0;
  for (int32_t i = 0; i < couplings->count; i++)
    {
      const int32_t other = couplings->neighbours[i];
      const double strength = couplings->strength[other];
      couplings->strength[other] = 0;
      strongest = strength > strongest ? strength : strongest;
      if (parent[other] == NO_ROW && strength > tie * best)
        {
          best = strength;
          partner = other;
        }
    }
  return best >= weakest_partner * strongest ? partner : NO_ROW;
}

/* Join the groups of OLD two by two.  PARENT and COUPLINGS have room for them all.  */
static struct pairing
pair_up (struct context *context, const struct weighed *w, struct pairing old, int32_t *parent,
         struct couplings *couplings)
{
  struct pairing new = { .width = 2 * old.width };
  new.members
      = HOST_ARRAY (context, new.width == MAX_MEMBERS ? FOR_SETUP : SCRATCH, int32_t, (int64_t)old.count *new.width);
  memset (parent, NO_ROW, sizeof *parent * (size_t)old.count);
  for (int32_t self = 0; self < old.count; self++)
    {
      if (parent[self] != NO_ROW)
        continue;
      sum_couplings (w, old.members + (int64_t)self * old.width, old.width, self, couplings);
      const int32_t pair[2] = { self, choose_partner (couplings, parent) };
      int32_t *members = new.members + (int64_t)new.count *new.width, filled = 0;
      for (int32_t side = 0; side < 2 && pair[side] != NO_ROW; side++)
        {
          const int32_t *joining = old.members + (int64_t)pair[side] * old.width;
          parent[pair[side]] = new.count;
          for (int32_t i = 0; i < old.width && joining[i] != NO_ROW; i++)
            members[filled++] = joining[i];
        }
      while (filled < new.width)
        members[filled++] = NO_ROW;
      new.count++;
    }
  for (int32_t row = 0; row < w->m->rows; row++)
    w->group[row] = w->group[row] == NO_ROW ? NO_ROW : parent[w->group[row]];
  return new;
}

struct groups
aggregate (struct context *context, const struct bsr *m, const int32_t *order)
{
  const struct weighed w
      = { m, HOST_ARRAY (context, SCRATCH, uint8_t, block_count (m)), HOST_ARRAY (context, SCRATCH, float, m->rows),
          HOST_ARRAY (context, FOR_SETUP, int32_t, m->rows) };
  double unit = 0; /* Brings the scales within the range of a float.  */
  for (int32_t row = 0; row < m->rows; row += m->rows / 64 + 1)
    unit = fmax (unit, fabs (element_of (m, row, m->offsets[row], 0, 0)));
#pragma omp parallel for if (block_count(m) > PARALLEL_ENTRIES)
  for (int32_t row = 0; row < m->rows; row++)
    weigh_row (m, row, w.strength, w.scale, unit > 0 ? unit : 1);

  struct pairing pairing = { .width = 1, .members = HOST_ARRAY (context, SCRATCH, int32_t, m->rows) };
  for (int32_t i = 0; i < m->rows; i++)
    {
      const int32_t row = row_in_order (order, i);
      w.group[row] = w.scale[row] > 0 ? pairing.count : NO_ROW;
      if (w.scale[row] > 0)
        pairing.members[pairing.count++] = row;
    }
  int32_t *parent = HOST_ARRAY (context, SCRATCH, int32_t, pairing.count);
  struct couplings couplings = { HOST_ARRAY (context, SCRATCH, double, pairing.count),
                                 HOST_ARRAY (context, SCRATCH, int32_t, pairing.count), 0 };
  while (pairing.width < MAX_MEMBERS)
    pairing = pair_up (context, &w, pairing, parent, &couplings);
  return (struct groups){ pairing.count, w.group, pairing.members };
}
