#include "mixed.h"

int
main (void)
{
  int library = library_add (100), program = add_on_device (200);
  for (int i = 1; i <= 3; i++)
    library = library_add (i), program = add_on_device (i);
  printf ("older compiler: %d, library: %d, program: %d\n", library_gcc_version < __GNUC__, library, program);
}
