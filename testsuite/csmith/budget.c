/* Skip a program after a fixed number of basic blocks.  Unlike a time limit, this picks the same programs anywhere.  */
#include <stdlib.h>

/* -fsanitize-coverage=trace-pc calls this in every block.  */
__attribute__ ((no_sanitize_coverage)) void
__sanitizer_cov_trace_pc (void)
{
  static long blocks;
  if (++blocks > 3000000)
    exit (77);
}
