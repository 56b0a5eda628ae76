/* evaluate.h - ops.def as C functions: ir_ADD_32, ir_ADD_64 and so on.  */
#pragma once
#include "device/ir/ir.h"

#include <math.h>

/* Builds a function once for each level of the host's vector extensions.  The choice among them is made before
   ThreadSanitizer can run.  */
#if defined __x86_64__ && !defined __SANITIZE_THREAD__
#define IR_VECTORISED __attribute__ ((target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define IR_VECTORISED
#endif

#define IR_INLINE static inline __attribute__ ((always_inline))

#define IR_REINTERPRET(name, from_type, to_type)                                                                       \
  IR_INLINE to_type name (from_type value)                                                                             \
  {                                                                                                                    \
    to_type result;                                                                                                    \
    __builtin_memcpy (&result, &value, sizeof result);                                                                 \
    return result;                                                                                                     \
  }
IR_REINTERPRET (ir_bits32, float, uint32_t)
IR_REINTERPRET (ir_bits64, double, uint64_t)
IR_REINTERPRET (ir_float32, uint32_t, float)
IR_REINTERPRET (ir_float64, uint64_t, double)

uint64_t ir_reverse_bits (uint64_t bits);
double ir_from_half (uint16_t bits);
uint16_t ir_to_half (double value);
double ir_sin_turns (double turns, int32_t quarter_turns);
float ir_fma_rescaledf (float a, float b, float c);
double ir_fma_rescaled (double a, double b, double c);

#define IR_QUIET_BIT ((U)1 << (WIDTH == 64 ? 51 : 22))
#define IR_SIGNALS(x) (isunordered (f##x, f##x) & !((x) & IR_QUIET_BIT))
#define IR_UNLESS_SIGNALLING(result) (IR_SIGNALS (a) ? a | IR_QUIET_BIT : IR_SIGNALS (b) ? b | IR_QUIET_BIT : (result))

#define IR_DEFINE(name, width, float_type, meaning)                                                                    \
  IR_INLINE uint64_t ir_##name##_##width (uint##width##_t a, uint##width##_t b, uint##width##_t c)                     \
  {                                                                                                                    \
    typedef uint##width##_t U __attribute__ ((unused));                                                                \
    typedef float_type F;                                                                                              \
    enum                                                                                                               \
    {                                                                                                                  \
      WIDTH = (width)                                                                                                  \
    };                                                                                                                 \
    __attribute__ ((unused)) const int##width##_t sa = a, sb = b;                                                      \
    __attribute__ ((unused)) const F fa = ir_float##width (a), fb = ir_float##width (b), fc = ir_float##width (c);     \
    return (meaning);                                                                                                  \
  }

#define BITS ir_bits32
#define MATH(function) function##f
#define IR_OP(name, operands, result, meaning) IR_DEFINE (name, 32, float, meaning)
#include "device/ir/ops.def"
#undef IR_OP
#undef MATH
#undef BITS

#define BITS ir_bits64
#define MATH(function) function
#define IR_OP(name, operands, result, meaning) IR_DEFINE (name, 64, double, meaning)
#include "device/ir/ops.def"
#undef IR_OP
#undef MATH
#undef BITS

/* The C type of a result.  */
#define IR_TYPE_SAME(width) uint##width##_t
#define IR_TYPE_NARROW(width) uint32_t
#define IR_TYPE_WIDE(width) uint64_t
#define IR_TYPE_FLAG(width) uint32_t

/* A lane-wise operation and the width of its operands, as one number.  */
#define IR_TYPED_OP(op, wide_operands) ((op) * 2 + (wide_operands))

uint64_t ir_evaluate (uint32_t typed_op, uint64_t a, uint64_t b, uint64_t c);

/* The same on arrays of 64 lanes.  OUT overlaps no operand.  */
void ir_evaluate_lanes (uint32_t typed_op, void *out, const void *a, const void *b, const void *c);
void ir_permute_lanes (bool wide, void *out, const void *values, const uint32_t *lanes);
