#include "device/ir/evaluate.h"

#include <float.h>

uint64_t
ir_reverse_bits (uint64_t bits)
{
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < 64; i++)
    reversed |= (bits >> i & 1) << (63 - i);
  return reversed;
}

IR_REINTERPRET (half_value, uint16_t, _Float16)
IR_REINTERPRET (half_bits, _Float16, uint16_t)

double
ir_from_half (uint16_t bits)
{
  return (double)half_value (bits);
}

uint16_t
ir_to_half (double value)
{
  return half_bits ((_Float16)value);
}

double
ir_sin_turns (double turns, int32_t quarter_turns)
{
  if (!isfinite (turns))
    return NAN;
  if (turns == 0 && quarter_turns == 0)
    return turns;
  /* Reducing in turns is exact, so whole quarters give exactly 0 or 1.  */
  int quarters;
  const double angle = remquo (turns, 0.25, &quarters) * 2 * M_PI;
  quarters += quarter_turns;
  const double value = quarters & 1 ? cos (angle) : sin (angle);
  return (quarters & 2 ? -value : value) + 0.0;
}

/* Scaling down into the denormals rounds a second time.  That matters only on a tie, which the first rounding's error
   must then break.  */
#define DEFINE_FMA_RESCALED(type, suffix, scale, smallest)                                                             \
  type ir_fma_rescaled##suffix (type a, type b, type c)                                                                \
  {                                                                                                                    \
    type sum = fma##suffix (a, b, c);                                                                                  \
    if (fabs##suffix (c) >= 1)                                                                                         \
      return sum * (scale);                                                                                            \
    const type error = fma##suffix (a, b, c - sum);                                                                    \
    if (error != 0 && fabs##suffix (sum - sum / (scale) * (scale)) == (smallest) * (scale) / 2)                        \
      sum = nextafter##suffix (sum, error * INFINITY);                                                                 \
    return sum / (scale);                                                                                              \
  }
DEFINE_FMA_RESCALED (float, f, 0x1p64F, FLT_TRUE_MIN)
DEFINE_FMA_RESCALED (double, , 0x1p128, DBL_TRUE_MIN)

uint64_t
ir_evaluate (uint32_t typed_op, uint64_t a, uint64_t b, uint64_t c)
{
  switch (typed_op)
    {
#define IR_OP(name, operands, result, meaning)                                                                         \
  case IR_TYPED_OP (IR_##name, false):                                                                                 \
    return (IR_TYPE_##result (32))ir_##name##_32 (a, b, c);                                                            \
  case IR_TYPED_OP (IR_##name, true):                                                                                  \
    return (IR_TYPE_##result (64))ir_##name##_64 (a, b, c);
#include "device/ir/ops.def"
#undef IR_OP
    default:
      __builtin_unreachable ();
    }
}

/* NOLINTBEGIN(readability-function-size): it is made from the table.  */
IR_VECTORISED static void
evaluate_lanes (uint32_t typed_op, void *restrict out, const void *restrict a, const void *restrict b,
                const void *restrict c)
{
#define LANE(array, width) ((const uint##width##_t *)(array))[lane]
#define EACH_LANE(name, operands, result, width)                                                                       \
  case IR_TYPED_OP (IR_##name, (width) == 64):                                                                         \
    for (uint32_t lane = 0; lane < IR_LANES; lane++)                                                                   \
      ((IR_TYPE_##result (width) *)out)[lane] = ir_##name##_##width (                                                  \
          LANE (a, width), (operands) > 1 ? LANE (b, width) : 0, (operands) > 2 ? LANE (c, width) : 0);                \
    break;

  switch (typed_op)
    {
#define IR_OP(name, operands, result, meaning)                                                                         \
  EACH_LANE (name, operands, result, 32) EACH_LANE (name, operands, result, 64)
#include "device/ir/ops.def"
#undef IR_OP
    default:
      __builtin_unreachable ();
    }
}

/* NOLINTEND(readability-function-size) */

/* GCC exports a cloned function whatever its visibility, hence the wrapper.  */
void
ir_evaluate_lanes (uint32_t typed_op, void *out, const void *a, const void *b, const void *c)
{
  evaluate_lanes (typed_op, out, a, b, c);
}

void
ir_permute_lanes (bool wide, void *out, const void *values, const uint32_t *lanes)
{
  if (wide)
    for (uint32_t lane = 0; lane < IR_LANES; lane++)
      ((uint64_t *)out)[lane] = ((const uint64_t *)values)[lanes[lane] % IR_LANES];
  else
    for (uint32_t lane = 0; lane < IR_LANES; lane++)
      ((uint32_t *)out)[lane] = ((const uint32_t *)values)[lanes[lane] % IR_LANES];
}
