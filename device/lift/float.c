/* float.c - The meanings of floating-point instructions that are not a single IR operation.  */
#include "device/lift/lifter.h"

#include <math.h>

struct format
{
  uint32_t fraction_bits, bias;
  uint64_t sign, infinity, quiet;
  uint32_t huge_ratio; /* The exponent difference from which a division is scaled against overflow.  */
  double scale;
};

static const struct format *
format_of (const struct ir_builder *b, ir_ref value)
{
  static const struct format formats[] = {
    { 23, 127, 0x80000000, 0x7f800000, 0x00400000, 96, 0x1p64 },
    { 52, 1023, 0x8000000000000000, 0x7ff0000000000000, 0x0008000000000000, 768, 0x1p128 },
  };
  return &formats[b->nodes[value].wide];
}

static ir_ref
magnitude (struct ir_builder *b, ir_ref value)
{
  return ir_op1 (b, IR_FABS, value);
}

static ir_ref
biased_exponent (struct ir_builder *b, ir_ref value)
{
  return ir_op_imm (b, IR_SHR, magnitude (b, value), format_of (b, value)->fraction_bits);
}

static ir_ref
is_zero (struct ir_builder *b, ir_ref value)
{
  return ir_op_imm (b, IR_FEQ, value, 0);
}

static ir_ref
is_infinite (struct ir_builder *b, ir_ref value)
{
  return ir_op_imm (b, IR_EQ, magnitude (b, value), format_of (b, value)->infinity);
}

static ir_ref
is_nan (struct ir_builder *b, ir_ref value)
{
  return ir_not_flag (b, ir_op2 (b, IR_FORDER, value, value));
}

static ir_ref
quieted (struct ir_builder *b, ir_ref value)
{
  return ir_op_imm (b, IR_OR, value, format_of (b, value)->quiet);
}

/* Of X, or of what the parameter makes of it.  Correctly rounded, where hardware is within one unit.  */
ALU_EMITTER (reciprocal)
{
  return ir_op2 (l->b, IR_FDIV, lift_float (l->b, x, 1), l->parameter ? ir_op1 (l->b, l->parameter, x) : x);
}

ALU_EMITTER (to_short)
{
  const bool is_signed = l->parameter;
  const ir_ref capped = ir_op_imm (l->b, IR_MIN_S, ir_op1 (l->b, IR_F_TO_S32, x), is_signed ? INT16_MAX : UINT16_MAX);
  return ir_op_imm (l->b, IR_MAX_S, capped, is_signed ? INT16_MIN : 0);
}

/* Scale X, which is the denominator Y or the numerator Z, so that refining the quotient meets no denormal or overflow.
   The flag says that only one of the two was scaled, which v_div_fmas then undoes.  */
ALU_EMITTER (divide_scale)
{
  struct ir_builder *b = l->b;
  const struct format *f = format_of (b, x);
  const ir_ref up = ir_op2 (b, IR_FMUL, x, lift_float (b, x, f->scale));
  const ir_ref down = ir_op2 (b, IR_FMUL, x, lift_float (b, x, 1 / f->scale));
  const ir_ref is_denominator = ir_op2 (b, IR_FEQ, x, y), is_numerator = ir_op2 (b, IR_FEQ, x, z);
  const ir_ref y_exponent = biased_exponent (b, y), z_exponent = biased_exponent (b, z);
  const ir_ref largest_power = lift_float (b, x, ldexp (1, (int32_t)f->bias - 1));
  const ir_ref tiny_reciprocal = ir_op2 (b, IR_FLT, largest_power, magnitude (b, y));
  const ir_ref tiny_quotient
      = ir_op2 (b, IR_FLT, ir_op2 (b, IR_FMUL, magnitude (b, z), largest_power), magnitude (b, y));

  /* The first case that holds applies.  */
  const struct
  {
    ir_ref holds, result;
    bool flag;
  } cases[] = {
    { ir_op2 (b, IR_OR, is_zero (b, y), is_zero (b, z)), lift_float (b, x, NAN), false },
    { ir_op2 (b, IR_LE_S, ir_op_imm (b, IR_ADD, y_exponent, f->huge_ratio), z_exponent),
      ir_select (b, is_denominator, up, x), true },
    { ir_op_imm (b, IR_EQ, y_exponent, 0), up, false },
    { ir_op2 (b, IR_AND, tiny_reciprocal, tiny_quotient), ir_select (b, is_denominator, down, x), true },
    { tiny_reciprocal, down, false },
    { tiny_quotient, ir_select (b, is_numerator, up, x), true },
    { ir_op_imm (b, IR_LE_U, z_exponent, f->fraction_bits + 1), up, false },
  };
  ir_ref result = x;
  l->flag = ir_u32 (b, 0);
  for (size_t i = sizeof cases / sizeof *cases; i-- > 0;)
    {
      result = ir_select (b, cases[i].holds, cases[i].result, result);
      l->flag = cases[i].flag ? ir_op2 (b, IR_OR, l->flag, cases[i].holds)
                              : ir_op2 (b, IR_AND, l->flag, ir_not_flag (b, cases[i].holds));
    }
  return result;
}

static ir_ref
rescaled_fma (struct ir_builder *b, ir_ref flag, ir_ref x, ir_ref y, ir_ref z)
{
  return ir_select (b, flag, ir_op3 (b, IR_FMA_RESCALED, x, y, z), ir_op3 (b, IR_FMA, x, y, z));
}

ALU_EMITTER (divide_fma) { return rescaled_fma (l->b, lift_read (l, GCN_VCC, GCN_FLAG), x, y, z); }

/* What GCC's division passes to v_div_fixup.  Equal expressions are the same node, so building it tells whether that is
   what came before.  */
static ir_ref
refined_quotient (struct lifter *l, ir_ref denominator, ir_ref numerator)
{
  struct ir_builder *b = l->b;
  const ir_ref d = emit_divide_scale (l, denominator, denominator, numerator);
  const ir_ref n = emit_divide_scale (l, numerator, denominator, numerator);
  const ir_ref one = lift_float (b, d, 1), minus_d = ir_op1 (b, IR_FNEG, d), rough = ir_op2 (b, IR_FDIV, one, d);
  const ir_ref reciprocal = ir_op3 (b, IR_FMA, ir_op3 (b, IR_FMA, rough, minus_d, one), rough, rough);
  const ir_ref first = ir_op2 (b, IR_FMUL, reciprocal, n);
  const ir_ref second = ir_op3 (b, IR_FMA, ir_op3 (b, IR_FMA, first, minus_d, n), reciprocal, first);
  return rescaled_fma (b, l->flag, ir_op3 (b, IR_FMA, second, minus_d, n), reciprocal, second);
}

/* Correct the quotient X of Z by Y for zeros, infinities, NaNs and results out of range.  */
ALU_EMITTER (divide_fixup)
{
  struct ir_builder *b = l->b;
  if (x == refined_quotient (l, y, z))
    return ir_op2 (b, IR_FDIV, z, y);
  const struct format *f = format_of (b, x);
  const ir_ref zero = lift_float (b, x, 0), infinity = lift_float (b, x, INFINITY);
  const ir_ref underflows = ir_op2 (
      b, IR_LT_S, ir_op_imm (b, IR_ADD, biased_exponent (b, z), f->bias + f->fraction_bits), biased_exponent (b, y));
  const ir_ref vanishes = ir_op2 (b, IR_OR, is_infinite (b, y), is_zero (b, z));
  const ir_ref diverges = ir_op2 (b, IR_OR, is_zero (b, y), is_infinite (b, z));

  ir_ref result = ir_select (b, ir_op2 (b, IR_OR, diverges, is_nan (b, x)), infinity, magnitude (b, x));
  result = ir_select (b, ir_op2 (b, IR_OR, vanishes, underflows), zero, result);
  result = ir_op2 (b, IR_OR, result, ir_op_imm (b, IR_AND, ir_op2 (b, IR_XOR, y, z), f->sign));
  result = ir_select (b, ir_op2 (b, IR_AND, vanishes, diverges), lift_float (b, x, -NAN), result);
  result = ir_select (b, is_nan (b, y), quieted (b, y), result);
  return ir_select (b, is_nan (b, z), quieted (b, z), result);
}
