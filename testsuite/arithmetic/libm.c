/* Every function of <math.h>.  The device runs newlib and the host glibc, so those that C does not define exactly
   agree only to a few units in the last place.

   The operands keep clear of newlib's own faults: nextafter returns its first operand when both are zero; llround
   drops bits above 2^52; remquo loses the sign of a subnormal result; tgamma is inexact near its poles.  ldexpf and
   its kin flush a result that should round up to the least subnormal, hence their tolerance.  */

#define WITHIN(x, bound) ((x) > -(bound) && (x) < (bound) ? (x) : 1)
#define AT_LEAST(x, bound) ((x) > -(bound) && (x) < (bound) ? 1 : (x))
#define UNARY(MAP, T, f, name, tolerance) MAP (name, T, T, tolerance, name##f (a))
#define BINARY(MAP, T, f, name, tolerance) MAP (name, T, T, tolerance, name##f (a, b))

/* clang-format off */
#define FUNCTIONS(MAP, T, f) \
  UNARY (MAP, T, f, ceil, 0) UNARY (MAP, T, f, floor, 0) UNARY (MAP, T, f, trunc, 0) UNARY (MAP, T, f, round, 0) \
  UNARY (MAP, T, f, rint, 0) UNARY (MAP, T, f, nearbyint, 0) UNARY (MAP, T, f, sqrt, 0) UNARY (MAP, T, f, logb, 0) \
  BINARY (MAP, T, f, fmod, 0) BINARY (MAP, T, f, remainder, 0) BINARY (MAP, T, f, fdim, 0) \
  MAP (nextafter, T, T, 0, nextafter##f (a, a == b ? 2 : b)) \
  /* Either zero may be the lesser. */ \
  MAP (fmin, T, T, 0, fmin##f (a, b) + 0) MAP (fmax, T, T, 0, fmax##f (a, b) + 0) \
  MAP (lrint, T, i64, 0, lrint##f (WITHIN (a, 0x1p62))) MAP (llrint, T, i64, 0, llrint##f (WITHIN (a, 0x1p62))) \
  MAP (lround, T, i64, 0, lround##f (WITHIN (a, 0x1p62))) MAP (llround, T, i64, 0, llround##f (WITHIN (a, 0x1p52))) \
  MAP (ilogb, T, i32, 0, ilogb##f (isfinite (a) && a ? a : 1)) \
  MAP (ldexp, T, T, sizeof (T) == 4, ldexp##f (a, (int)WITHIN (b, 3000))) MAP (scalbn, T, T, sizeof (T) == 4, scalbn##f (a, i % 600 - 300)) \
  MAP (scalbln, T, T, sizeof (T) == 4, scalbln##f (a, i % 600 - 300)) \
  MAP (frexp, T, T, 0, frexp##f (a, &(int){ 0 })) MAP (modf, T, T, 0, modf##f (a, &(T){ 0 })) \
  MAP (remquo, T, T, 0, remquo##f (a, AT_LEAST (b, 0x1p-900), &(int){ 0 })) \
  UNARY (MAP, T, f, exp, 2) UNARY (MAP, T, f, exp2, 2) UNARY (MAP, T, f, expm1, 2) UNARY (MAP, T, f, cbrt, 4) \
  UNARY (MAP, T, f, log, 2) UNARY (MAP, T, f, log2, 2) UNARY (MAP, T, f, log10, 2) UNARY (MAP, T, f, log1p, 2) \
  UNARY (MAP, T, f, sin, 2) UNARY (MAP, T, f, cos, 2) UNARY (MAP, T, f, tan, 2) \
  UNARY (MAP, T, f, asin, 2) UNARY (MAP, T, f, acos, 2) UNARY (MAP, T, f, atan, 2) \
  UNARY (MAP, T, f, sinh, 2) UNARY (MAP, T, f, cosh, 2) UNARY (MAP, T, f, tanh, 2) \
  UNARY (MAP, T, f, asinh, 2) UNARY (MAP, T, f, acosh, 2) UNARY (MAP, T, f, atanh, 2) \
  UNARY (MAP, T, f, erf, 2) UNARY (MAP, T, f, erfc, 4) \
  BINARY (MAP, T, f, pow, 2) BINARY (MAP, T, f, atan2, 2) BINARY (MAP, T, f, hypot, 2) \
  MAP (lgamma, T, T, 4, lgamma##f (fabs##f (a))) MAP (tgamma, T, T, 64, tgamma##f (AT_LEAST (WITHIN (fabs##f (a), 8), 0x1p-8)))

#define OPERATIONS(MAP, FOLD) FUNCTIONS (MAP, f32, f) FUNCTIONS (MAP, f64, )
/* clang-format on */

#include "compare.h"
