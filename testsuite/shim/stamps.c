/* A stamp lies between the readings of the real clock around it, whatever the pauses between stamps.  */
#include "check.h"
#include "common/stamp.h"

#include <unistd.h>

int
main (void)
{
  const uint64_t tolerance = 2 * GCN_MICROSECOND;
  for (int i = 0; i < 500000; i++)
    {
      if (i % 10000 == 0)
        usleep (i / 1000);
      const uint64_t before = gcn_now (), stamp = gcn_stamp (), after = gcn_now ();
      CHECK (before < stamp + tolerance && stamp < after + tolerance);
    }
}
