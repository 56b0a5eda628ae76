#include "libgomp-shim/text.h"

#include "common/rank.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

static struct text
scaled (uint64_t amount, double step, const char *const *units)
{
  double value = (double)amount;
  unsigned unit = 0;
  for (; value >= step && units[unit + 1]; unit++)
    value /= step;
  struct text text;
  snprintf (text.chars, sizeof text.chars, "%.*f %s", unit ? 1 : 0, value, units[unit]);
  return text;
}

struct text
text_of_bytes (uint64_t bytes)
{
  return scaled (bytes, 1024, (const char *const[]){ "B", "KiB", "MiB", "GiB", "TiB", NULL });
}

struct text
text_of_time (uint64_t ns)
{
  return scaled (ns, 1000, (const char *const[]){ "ns", "us", "ms", "s", NULL });
}

/* MPI_Init and MPI_Finalize change the environment, so the first answer stands.  */
int
text_rank (void)
{
  static atomic_int rank = INT_MIN;
  if (rank == INT_MIN)
    rank = gcn_world_rank ();
  return rank;
}

struct text
text_prefix (void)
{
  struct text text = { "gcn" };
  const int rank = text_rank ();
  if (rank >= 0)
    snprintf (text.chars, sizeof text.chars, "gcn[%d]", rank);
  return text;
}
