/* Teams and threads append to a list without a lock.  The lock and malloc cause no report.  */
#include "bug.h"

int
main (void)
{
  static int list[N];
  int length = 0;
#pragma omp target teams distribute parallel for num_teams(4) map(list, length)
  for (int i = 0; i < 256; i++)
    {
      int *value = malloc (sizeof *value);
      *value = i;
#ifdef FIXED
#pragma omp critical
#endif
      list[length++] = *value; /* thread-race: length */
      free (value);
    }
  return length != 256;
}
