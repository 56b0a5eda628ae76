/* fold.c - The builder's simplifications.  Their main job is to rebuild 64-bit values that the machine code handles as
   two halves, and to keep single-lane code scalar.  */
#include "device/ir/build.h"
#include "device/ir/evaluate.h"
#include "device/ir/lanes.h"

#define NEAR_CODE (UINT64_C (1) << 24)

static const uint8_t results[IR_LANEWISE_OPS] = {
#define IR_OP(name, operands, result, meaning) IR_RESULT_##result,
#include "device/ir/ops.def"
#undef IR_OP
};

static bool
is (const struct ir_builder *b, ir_ref value, enum ir_op op)
{
  return b->nodes[value].op == op;
}

static bool
commutes (enum ir_op op)
{
  return op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_EQ || op == IR_NE
         || op == IR_FMUL;
}

static ir_ref
intern_lanewise (struct ir_builder *b, struct ir_node node)
{
  for (size_t k = 0; k < 3; k++)
    node.vector |= b->nodes[node.arg[k]].vector;
  for (size_t k = 0; node.vector && k < 3; k++)
    node.arg[k] = ir_splat (b, node.arg[k]);
  return ir_intern (b, node);
}

/* The folds return 0 where they have nothing to offer.  They recurse over one block's nodes.  */
/* NOLINTBEGIN(misc-no-recursion) */

static ir_ref
fold_low_half (struct ir_builder *b, ir_ref x)
{
  const enum ir_op op = b->nodes[x].op;
  if (op == IR_PACK)
    return ir_operand (b, x, 0);
  if (op == IR_GET)
    return ir_get_word (b, b->nodes[x].imm, false);
  if (op != IR_ADD && op != IR_SUB && op != IR_MUL)
    return 0;
  if (!b->low_half[x])
    b->low_half[x] = ir_op2 (b, op, ir_op1 (b, IR_LO, ir_operand (b, x, 0)), ir_op1 (b, IR_LO, ir_operand (b, x, 1)));
  return b->low_half[x];
}

static ir_ref
fold_high_half (struct ir_builder *b, ir_ref x)
{
  if (is (b, x, IR_GET))
    return ir_get_word (b, ir_upper_word (b->nodes[x].imm), false);
  return is (b, x, IR_PACK) ? ir_operand (b, x, 1) : 0;
}

/* GCC gets the upper half of a signed X * C from the unsigned one, by subtracting C if X is negative.  */
static ir_ref
fold_signed_product (struct ir_builder *b, ir_ref high, ir_ref correction)
{
  if (!is (b, high, IR_HI) || !is (b, correction, IR_AND) || !is (b, ir_operand (b, correction, 0), IR_SAR))
    return 0;
  const ir_ref x = ir_operand (b, ir_operand (b, correction, 0), 0), factor = ir_operand (b, correction, 1);
  if (ir_operand (b, correction, 0) != ir_op_imm (b, IR_SAR, x, 31)
      || ir_operand (b, high, 0) != ir_op2 (b, IR_MUL, ir_zero_extend (b, x), ir_zero_extend (b, factor)))
    return 0;
  return ir_op1 (b, IR_HI, ir_op2 (b, IR_MUL, ir_sign_extend (b, x), ir_zero_extend (b, factor)));
}

static bool
are_halves (struct ir_builder *b, ir_ref lo, ir_ref hi)
{
  return is (b, hi, IR_HI) && ir_op1 (b, IR_LO, ir_operand (b, hi, 0)) == lo;
}

static ir_ref
fold_pack (struct ir_builder *b, ir_ref lo, ir_ref hi)
{
  if (are_halves (b, lo, hi))
    return ir_operand (b, hi, 0);
  const uint32_t word = b->nodes[lo].imm;
  if (is (b, lo, IR_GET) && is (b, hi, IR_GET) && ir_cell_of_word (word) != IR_NO_CELL
      && ir_cell_of_word (word) % 2 == 0 && b->nodes[hi].imm == ir_upper_word (word))
    return ir_get_word (b, word, true);
  if (is (b, lo, IR_SELECT) && is (b, hi, IR_SELECT) && ir_operand (b, lo, 0) == ir_operand (b, hi, 0))
    return ir_select (b, ir_operand (b, lo, 0), ir_op2 (b, IR_PACK, ir_operand (b, lo, 1), ir_operand (b, hi, 1)),
                      ir_op2 (b, IR_PACK, ir_operand (b, lo, 2), ir_operand (b, hi, 2)));
  if (is (b, lo, IR_PERMUTE) && is (b, hi, IR_PERMUTE) && ir_operand (b, lo, 1) == ir_operand (b, hi, 1))
    return ir_permute (b, ir_op2 (b, IR_PACK, ir_operand (b, lo, 0), ir_operand (b, hi, 0)), ir_operand (b, lo, 1));
  return 0;
}

static ir_ref
fold_add_constant (struct ir_builder *b, ir_ref x, uint64_t constant)
{
  if (is (b, x, IR_CODE_ADDRESS))
    return ir_code_address (b, b->nodes[x].imm + constant);
  if (is (b, x, IR_LO) && is (b, ir_operand (b, x, 0), IR_CODE_ADDRESS))
    return ir_op1 (b, IR_LO, ir_code_address (b, b->nodes[ir_operand (b, x, 0)].imm + (uint64_t)(int32_t)constant));
  return constant == 0 ? x : 0;
}

static ir_ref
fold_with_constant (struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
  const bool zero = ir_is_const (b, y, 0), one = ir_is_const (b, y, 1), ones = ir_is_const (b, y, UINT64_MAX);
  switch (op)
    {
    case IR_ADD:
      return fold_add_constant (b, x, b->nodes[y].imm);
    case IR_SUB:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
      return zero ? x : 0;
    case IR_CARRY:
      /* Code never lies at the very ends of the address space.  */
      return is (b, x, IR_CODE_ADDRESS) && b->nodes[y].imm + NEAR_CODE < 2 * NEAR_CODE
                 ? ir_u32 (b, b->nodes[y].imm >> 63)
                 : 0;
    case IR_MUL:
      return zero ? y : one ? x : 0;
    case IR_AND:
      return zero ? y : ones || (one && b->nodes[x].flag) ? x : 0;
    case IR_EQ:
    case IR_NE:
      if (zero && is (b, x, IR_PACK) && ir_is_const (b, ir_operand (b, x, 1), 0))
        return ir_op_imm (b, op, ir_operand (b, x, 0), 0);
      if (zero && b->nodes[x].flag)
        return op == IR_NE ? x : ir_not_flag (b, x);
      return 0;
    default:
      return 0;
    }
}

/* A product has one spelling, with its factors in order and any sign on the first.  */
static void
order_factors (struct ir_builder *b, ir_ref *x, ir_ref *y)
{
  const bool negative = is (b, *x, IR_FNEG) != is (b, *y, IR_FNEG);
  const ir_ref p = is (b, *x, IR_FNEG) ? ir_operand (b, *x, 0) : *x,
               q = is (b, *y, IR_FNEG) ? ir_operand (b, *y, 0) : *y;
  *x = p < q ? p : q;
  *y = p < q ? q : p;
  if (negative)
    *x = ir_op1 (b, IR_FNEG, *x);
}

static ir_ref
fold (struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
  if (op == IR_LO)
    return fold_low_half (b, x);
  if (op == IR_HI)
    return fold_high_half (b, x);
  if (op == IR_SUB && !is (b, y, IR_CONST))
    return fold_signed_product (b, x, y);
  if (op == IR_PACK)
    return fold_pack (b, x, y);
  if ((op == IR_AND || op == IR_OR) && x == y)
    return x;
  return y && is (b, y, IR_CONST) ? fold_with_constant (b, op, x, y) : 0;
}

ir_ref
ir_op3 (struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
  const bool wide_operands = b->nodes[x].wide;
  const bool wide = results[op] == IR_RESULT_WIDE || (results[op] == IR_RESULT_SAME && wide_operands);
  if (is (b, x, IR_CONST) && is (b, y, IR_CONST) && is (b, z, IR_CONST))
    return ir_const (b, wide,
                     ir_evaluate (IR_TYPED_OP (op, wide_operands), b->nodes[x].imm, b->nodes[y].imm, b->nodes[z].imm));
  if (commutes (op) && !is (b, y, IR_CONST) && (is (b, x, IR_CONST) || x > y))
    return ir_op2 (b, op, y, x);

  if (op == IR_FMA || op == IR_FMA_RESCALED)
    order_factors (b, &x, &y);

  const bool x_flag = b->nodes[x].flag, y_flag = b->nodes[y].flag;
  const bool flag = results[op] == IR_RESULT_FLAG || (op == IR_AND && (x_flag || y_flag))
                    || ((op == IR_OR || op == IR_XOR) && x_flag && y_flag);
  return fold (b, op, x, y)
             ?: intern_lanewise (
                    b, (struct ir_node){
                           .op = op, .wide = wide, .wide_operands = wide_operands, .flag = flag, .arg = { x, y, z } });
}

ir_ref
ir_select (struct ir_builder *b, ir_ref flag, ir_ref if_set, ir_ref if_clear)
{
  if (is (b, flag, IR_CONST))
    return b->nodes[flag].imm ? if_set : if_clear;
  if (is (b, if_clear, IR_SELECT) && ir_operand (b, if_clear, 0) == flag)
    if_clear = ir_operand (b, if_clear, 2);
  if (if_set == if_clear)
    return if_set;
  return intern_lanewise (
      b, (struct ir_node){ .op = IR_SELECT, .wide = b->nodes[if_set].wide, .arg = { flag, if_set, if_clear } });
}

ir_ref
ir_extract (struct ir_builder *b, ir_ref vector, uint32_t lane)
{
  const struct ir_node node = b->nodes[vector];
  if (!node.vector)
    return vector;
  switch (node.op)
    {
    case IR_GET_VECTOR:
      return ir_get_word (b, node.imm * IR_LANES + lane, false);
    case IR_INSERT:
      return node.imm == lane ? node.arg[1] : ir_extract (b, ir_operand (b, vector, 0), lane);
    case IR_LO:
    case IR_HI:
      return ir_op1 (b, node.op, ir_extract (b, node.arg[0], lane));
    case IR_SELECT:
      if (is (b, node.arg[0], IR_UNBALLOT) && is (b, ir_operand (b, node.arg[0], 0), IR_CONST))
        return ir_extract (b, ir_operand (b, vector, b->nodes[ir_operand (b, node.arg[0], 0)].imm >> lane & 1 ? 1 : 2),
                           lane);
      break;
    default:
      break;
    }
  return ir_intern (b, (struct ir_node){ .op = IR_EXTRACT, .wide = node.wide, .arg = { vector }, .imm = lane });
}

ir_ref
ir_permute (struct ir_builder *b, ir_ref vector, ir_ref lanes)
{
  if (!b->nodes[vector].vector)
    return vector;
  return intern_lanewise (
      b, (struct ir_node){ .op = IR_PERMUTE, .wide = b->nodes[vector].wide, .arg = { vector, lanes } });
}

/* NOLINTEND(misc-no-recursion) */

ir_ref
ir_insert (struct ir_builder *b, ir_ref vector, uint32_t lane, ir_ref value)
{
  if (is (b, vector, IR_INSERT) && b->nodes[vector].imm == lane)
    vector = b->nodes[vector].arg[0];
  return ir_intern (
      b, (struct ir_node){ .op = IR_INSERT, .vector = true, .arg = { ir_splat (b, vector), value }, .imm = lane });
}

ir_ref
ir_ballot (struct ir_builder *b, ir_ref flags)
{
  if (!b->nodes[flags].vector)
    return ir_select (b, flags, ir_u64 (b, UINT64_MAX), ir_u64 (b, 0));
  if (is (b, flags, IR_UNBALLOT))
    return ir_operand (b, flags, 0);
  uint64_t mask = 0, flag;
  uint32_t lane = 0;
  for (; lane < IR_LANES && ir_lane_constant (b->nodes, flags, lane, &flag); lane++)
    mask |= flag << lane;
  if (lane == IR_LANES)
    return ir_u64 (b, mask);
  return ir_intern (b, (struct ir_node){ .op = IR_BALLOT, .wide = true, .arg = { flags } });
}

ir_ref
ir_unballot (struct ir_builder *b, ir_ref mask)
{
  if (ir_is_const (b, mask, 0) || ir_is_const (b, mask, UINT64_MAX))
    return ir_u32 (b, b->nodes[mask].imm & 1);
  if (is (b, mask, IR_BALLOT))
    return ir_operand (b, mask, 0);
  if (is (b, mask, IR_SELECT) && ir_is_const (b, ir_operand (b, mask, 1), UINT64_MAX)
      && ir_is_const (b, ir_operand (b, mask, 2), 0))
    return ir_operand (b, mask, 0);
  return ir_intern (b, (struct ir_node){ .op = IR_UNBALLOT, .vector = true, .flag = true, .arg = { mask } });
}

/* How likely LO and HI are to be the two halves of one number.  */
static uint32_t
affinity (struct ir_builder *b, ir_ref lo, ir_ref hi)
{
  const struct ir_node *low = &b->nodes[lo], *high = &b->nodes[hi];
  if (are_halves (b, lo, hi) || (high->op == IR_SAR && ir_operand (b, hi, 0) == lo))
    return 4;
  if (low->op != high->op)
    return low->vector == high->vector;
  const uint64_t distance = high->imm - low->imm;
  const bool neighbours
      = low->op == IR_GET_VECTOR ? distance == 1 : low->op == IR_GET && (distance == 2 || distance == IR_LANES);
  return neighbours ? 3 : 1;
}

ir_ref
ir_add_with_carry (struct ir_builder *b, bool subtract, ir_ref x, ir_ref y, ir_ref carry, ir_ref *carry_out)
{
  const enum ir_op op = subtract ? IR_SUB : IR_ADD, carry_op = subtract ? IR_LT_U : IR_CARRY;
  if (!carry || ir_is_const (b, carry, 0))
    {
      *carry_out = ir_op2 (b, carry_op, x, y);
      return ir_op2 (b, op, x, y);
    }
  if (is (b, carry, carry_op) && !b->nodes[carry].wide_operands)
    {
      const ir_ref first = ir_operand (b, carry, 0), second = ir_operand (b, carry, 1);
      const bool crossed
          = !subtract
            && affinity (b, second, x) + affinity (b, first, y) > affinity (b, first, x) + affinity (b, second, y);
      const ir_ref wide_x = ir_op2 (b, IR_PACK, crossed ? second : first, x);
      const ir_ref wide_y = ir_op2 (b, IR_PACK, crossed ? first : second, y);
      *carry_out = ir_op2 (b, carry_op, wide_x, wide_y);
      return ir_op1 (b, IR_HI, ir_op2 (b, op, wide_x, wide_y));
    }
  const ir_ref partial = ir_op2 (b, op, x, y);
  *carry_out = ir_op2 (b, IR_OR, ir_op2 (b, carry_op, x, y), ir_op2 (b, carry_op, partial, carry));
  return ir_op2 (b, op, partial, carry);
}
