/* Every floating-point operator.  IEEE 754 fixes each result; -ffast-math lets division use a reciprocal.  */

#ifdef __FAST_MATH__
#define ROUNDING 2
#else
#define ROUNDING 0
#endif
/* GCC 12 negates a vector as 0 - x, which loses the sign of a zero.  Adding 0 drops it on the host too.  */
#define NEGATED(x) (VECTORISED ? (x) + 0 : (x))
/* Small integers, whose sums and products are exact in any order.  */
#define SMALL(x) ((x) > -1000 && (x) < 1000 ? (int)(x) : 3)
#define COMPLEX(T, real, imaginary) __builtin_complex ((T)SMALL (real), (T)SMALL (imaginary))

/* clang-format off */
#define OPERATORS(MAP, FOLD, T, f) \
  MAP (add, T, T, 0, a + b) \
  MAP (subtract, T, T, 0, a - b) \
  MAP (multiply, T, T, 0, a * b) \
  MAP (divide, T, T, ROUNDING, a / b) \
  MAP (reciprocal, T, T, ROUNDING, 1 / a) \
  MAP (root, T, T, ROUNDING, sqrt##f (fabs##f (a))) \
  MAP (fused, T, T, 0, fma##f (a, b, c)) \
  MAP (fused_negated, T, T, 0, NEGATED (fma##f (-a, fabs##f (b), -c))) \
  MAP (constants, T, T, 0, a < b ? a * 4 : b - (T)0.1) \
  MAP (negate, T, T, 0, NEGATED (-a)) \
  MAP (magnitude, T, T, 0, fabs##f (a)) \
  MAP (copy_sign, T, T, 0, copysign##f (a, b)) \
  MAP (compare, T, i32, 0, (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a > b) << 4 | (a >= b) << 5) \
  MAP (compare_negated, T, T, 0, !(a < b) ? 1 : !(a >= c) ? 2 : 3) \
  MAP (unordered, T, i32, 0, isunordered (a, b) + 2 * islessgreater (a, b) + 4 * isless (a, b)) \
  MAP (classify, T, i32, 0, !!isnan (a) + 2 * !!isinf (a) + 4 * !!isnormal (a) + 8 * !!signbit (a)) \
  MAP (select, T, T, 0, a < b ? c : a) \
  MAP (logic, T, i32, 0, (a && b) + 2 * !c) \
  MAP (complex_multiply, T, T, 0, __imag__ (COMPLEX (T, a, b) * COMPLEX (T, b, c)) + (T)0.5) \
  MAP (complex_divide, T, T, 64, __real__ (COMPLEX (T, fabs##f (a), fabs##f (b)) / COMPLEX (T, 3, fabs##f (c)))) \
  FOLD (fold_add, T, 0, sum + SMALL (a)) \
  FOLD (fold_minimum, T, 0, a < sum ? a : sum) \
  FOLD (fold_maximum, T, 0, a > sum ? a : sum)

#define OPERATIONS(MAP, FOLD) OPERATORS (MAP, FOLD, f32, f) OPERATORS (MAP, FOLD, f64, )
/* clang-format on */

#include "compare.h"
