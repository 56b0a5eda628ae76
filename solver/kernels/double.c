/* double.c - The kernels in double precision.  */
typedef double real;
#define LAUNCHER(name) name##_in_double

#include "factor.h"
#include "iterate.h"
#include "refine.h"

BLOCK_KERNELS (DEFINE_BLOCK_LAUNCHER)
FLAT_KERNELS (DEFINE_LAUNCHER)
const struct real_kernels double_kernels = { sizeof (real), REAL_KERNELS (LAUNCHER_ENTRY) };
