#include "mixed.h"

const int library_gcc_version = __GNUC__;

int
library_add (int amount)
{
  return add_on_device (amount);
}
