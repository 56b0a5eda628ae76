/* Conversion from every scalar type to every other.  */

/* C leaves a float that does not fit the integer type undefined.  The bounds are powers of two, so exact.  */
#define IS_SIGNED(R) ((R)(-1) < 0)
#define BOUND(T, R) ((T)((u128)1 << (8 * sizeof (R) - 2)) * (IS_SIGNED (R) ? 2 : 4))
#define IN_RANGE(T, R) (a < BOUND (T, R) && (IS_SIGNED (R) ? a >= -BOUND (T, R) : a > -1) ? a : 0)
#define ANY(T, R) a

/* clang-format off */
#define FROM(MAP, T, OPERAND) \
  MAP (convert, T, i8, 0, OPERAND (T, i8)) MAP (convert, T, u8, 0, OPERAND (T, u8)) \
  MAP (convert, T, i16, 0, OPERAND (T, i16)) MAP (convert, T, u16, 0, OPERAND (T, u16)) \
  MAP (convert, T, i32, 0, OPERAND (T, i32)) MAP (convert, T, u32, 0, OPERAND (T, u32)) \
  MAP (convert, T, i64, 0, OPERAND (T, i64)) MAP (convert, T, u64, 0, OPERAND (T, u64)) \
  MAP (convert, T, i128, 0, OPERAND (T, i128)) MAP (convert, T, u128, 0, OPERAND (T, u128)) \
  MAP (convert, T, b8, 0, a) MAP (convert, T, f32, 0, a) MAP (convert, T, f64, 0, a)

#define OPERATIONS(MAP, FOLD) \
  FROM (MAP, b8, ANY) FROM (MAP, i8, ANY) FROM (MAP, u8, ANY) FROM (MAP, i16, ANY) FROM (MAP, u16, ANY) \
  FROM (MAP, i32, ANY) FROM (MAP, u32, ANY) FROM (MAP, i64, ANY) FROM (MAP, u64, ANY) \
  FROM (MAP, i128, ANY) FROM (MAP, u128, ANY) FROM (MAP, f32, IN_RANGE) FROM (MAP, f64, IN_RANGE)
/* clang-format on */

#include "compare.h"
