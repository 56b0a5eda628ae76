/* single.c - The kernels in single precision.  */
typedef float real;
#define LAUNCHER(name) name##_in_single

#include "factor.h"
#include "iterate.h"
#include "refine.h"

BLOCK_KERNELS (DEFINE_BLOCK_LAUNCHER)
FLAT_KERNELS (DEFINE_LAUNCHER)
const struct real_kernels single_kernels = { sizeof (real), REAL_KERNELS (LAUNCHER_ENTRY) };
