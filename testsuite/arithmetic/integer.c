/* Every integer operator, at every width.  Built with -fwrapv.  */

#define BITS(T) (8 * (int)sizeof (T))
#define COUNT(T) ((int)b & (BITS (T) - 1))
/* Anything but zero, and but -1, by which the least value cannot be divided.  */
#define DIVISOR(T) (b == 0 || b == (T)(-1) ? (T)5 : b)
/* GCC 12's vector code for a 64-bit product wrongly adds the product of the high halves, so keep one of them zero.  */
#define FACTOR(T, x) (VECTORISED && sizeof (T) == 8 ? (T)(u32)(x) : (x))
/* GCC 14's library divides vectors of 64 bits as if they had 32, so keep the dividend small there.  */
#define DIVIDEND(T) (__GNUC__ >= 14 && VECTORISED && sizeof (T) == 8 ? (T)(a % 0x40000000) : a)
#define OVERFLOWS(operation, T) __builtin_##operation##_overflow (a, b, &(T){ 0 })

/* clang-format off */
#define OPERATORS(MAP, FOLD, T) \
  MAP (add, T, T, 0, a + b) \
  MAP (subtract, T, T, 0, a - b) \
  MAP (multiply, T, T, 0, a * FACTOR (T, b)) \
  MAP (multiply_add, T, T, 0, a * FACTOR (T, b) + c) \
  MAP (divide, T, T, 0, DIVIDEND (T) / DIVISOR (T)) \
  MAP (modulo, T, T, 0, DIVIDEND (T) % DIVISOR (T)) \
  MAP (divide_by_7, T, T, 0, DIVIDEND (T) / 7) \
  MAP (modulo_8, T, T, 0, a % 8) \
  MAP (negate, T, T, 0, -a) \
  MAP (magnitude, T, T, 0, a < 0 ? -a : a) \
  MAP (complement, T, T, 0, ~a) \
  MAP (and, T, T, 0, a & b) \
  MAP (or, T, T, 0, a | b) \
  MAP (xor, T, T, 0, a ^ b) \
  MAP (shift_left, T, T, 0, a << COUNT (T)) \
  MAP (shift_right, T, T, 0, a >> COUNT (T)) \
  MAP (shift_by_constants, T, T, 0, (a << 3) ^ (b >> (BITS (T) - 3))) \
  MAP (minimum, T, T, 0, a < b ? a : b) \
  MAP (maximum, T, T, 0, a > b ? a : b) \
  MAP (compare, T, T, 0, (a < b) | (a <= c) << 1 | (b == c) << 2 | (a != b) << 3 | (a > c) << 4 | (b >= c) << 5) \
  MAP (logic, T, T, 0, (a && b) + 2 * (a || c) + 4 * !b) \
  MAP (select, T, T, 0, a < b ? c : a) \
  MAP (overflow, T, T, 0, OVERFLOWS (add, T) + 2 * OVERFLOWS (sub, T) + 4 * OVERFLOWS (mul, T)) \
  MAP (gather, T, T, 0, ((const T *)third)[(int)a & 127]) \
  MAP (reverse, T, T, 0, ((const T *)third)[count - 1 - i]) \
  FOLD (fold_add, T, 0, sum + a) \
  FOLD (fold_multiply, T, 1, sum * (VECTORISED && sizeof (T) == 8 ? 1 + !(a & 63) : a | 1)) \
  FOLD (fold_xor, T, 0, sum ^ a) \
  FOLD (fold_or, T, 0, sum | (a & 0x55)) \
  FOLD (fold_and, T, -1, sum & (a | 0x55)) \
  FOLD (fold_minimum, T, 100, a < sum ? a : sum) \
  FOLD (fold_maximum, T, 0, a > sum ? a : sum)

/* volatile keeps the population count scalar, and what GCC 14 makes of it: the vector one does not assemble.  */
#define BIT_FUNCTIONS(MAP, T, suffix, width) \
  MAP (leading_zeros, T, T, 0, __builtin_clz##suffix (a | !a)) \
  MAP (trailing_zeros, T, T, 0, __builtin_ctz##suffix ((volatile T){ a | !a })) \
  MAP (leading_signs, T, T, 0, __builtin_clrsb##suffix (a)) \
  MAP (first_set, T, T, 0, __builtin_ffs##suffix ((volatile T){ a })) \
  MAP (population, T, T, 0, __builtin_popcount##suffix ((volatile T){ a })) \
  MAP (parity, T, T, 0, __builtin_parity##suffix (a)) \
  MAP (swap_bytes, T, T, 0, __builtin_bswap##width (a)) \
  MAP (rotate, T, T, 0, a << COUNT (T) | a >> (-COUNT (T) & (width - 1)))

#define OPERATIONS(MAP, FOLD) \
  OPERATORS (MAP, FOLD, i8) OPERATORS (MAP, FOLD, u8) OPERATORS (MAP, FOLD, i16) OPERATORS (MAP, FOLD, u16) \
  OPERATORS (MAP, FOLD, i32) OPERATORS (MAP, FOLD, u32) OPERATORS (MAP, FOLD, i64) OPERATORS (MAP, FOLD, u64) \
  OPERATORS (MAP, FOLD, i128) OPERATORS (MAP, FOLD, u128) \
  BIT_FUNCTIONS (MAP, u32, , 32) BIT_FUNCTIONS (MAP, u64, l, 64) \
  MAP (widening_multiply, i16, i32, 0, (i32)a * b) \
  MAP (widening_multiply, i32, i64, 0, (i64)a * FACTOR (i64, b)) \
  MAP (widening_multiply, u32, u64, 0, (u64)a * b) \
  MAP (widening_multiply, i64, i128, 0, (i128)a * b) \
  MAP (widening_multiply, u64, u128, 0, (u128)a * b)
/* clang-format on */

#include "compare.h"
