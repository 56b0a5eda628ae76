/* The set of spans answers as a search of all of them would.  */
#include "plugin/spans.h"
#include "testsuite/lib/check.h"

#define SPANS 200
#define ADDRESSES 4000

int
main (int argc, char **argv)
{
  static struct gcn_span spans[SPANS];
  static bool present[SPANS];
  struct gcn_span *set = NULL;
  unsigned seed = argc > 1 ? (unsigned)strtoul (argv[1], NULL, 10) : 1, hits = 0, misses = 0;
  for (int round = 0; round < 50000; round++)
    {
      const int chosen = rand_r (&seed) % SPANS;
      const uintptr_t start = (uintptr_t)rand_r (&seed) % ADDRESSES / 8 * 8;
      const uintptr_t end = start + 1 + (uintptr_t)rand_r (&seed) % (round % 50 ? 16 : 400);
      bool expected = false;
      for (int i = 0; i < SPANS; i++)
        expected |= present[i] && spans[i].start < end && start < spans[i].end;
      CHECK (gcn_spans_overlap (set, start, end) == expected);
      ++*(expected ? &hits : &misses);

      present[chosen] = !present[chosen];
      if (present[chosen])
        {
          spans[chosen] = (struct gcn_span){ .start = start, .end = end };
          gcn_spans_add (&set, &spans[chosen]);
        }
      else
        gcn_spans_remove (&set, &spans[chosen]);
    }
  CHECK (hits > 5000 && misses > 5000);
}
