/* The device's memcpy is given too many bytes; the report names its caller.  */
#include "bug.h"

int
main (void)
{
  static char text[100] = "checked", copy[50];
  volatile size_t length = PICK (sizeof text, sizeof copy);
  size_t bytes = length;
#pragma omp target map(to : text) map(from : copy)
  __builtin_memcpy (copy, text, bytes); /* out-of-bounds: copy */
  return copy[0] != 'c';
}
