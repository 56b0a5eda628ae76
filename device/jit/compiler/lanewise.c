/* lanewise.c - LLVM's spelling of the operations in ops.def.  */
#include "device/ir/evaluate.h"
#include "device/jit/compiler/emit.h"

enum form
{
  BY_PORT,
  BINARY,
  LOGIC,
  SHIFT,
  COMPARE,
  INTRINSIC,
  COUNT_ZEROS,
  TO_FLOAT,
  SPECIAL,
  /* These take floats.  */
  FLOAT_BINARY,
  FLOAT_COMPARE,
  FLOAT_INTRINSIC,
  FLOAT_EXTREME,
  FLOAT_SPECIAL
};

static const struct
{
  enum form form;
  uint32_t code;
  const char *intrinsic;
} spellings[IR_LANEWISE_OPS] = {
  [IR_ADD] = { BINARY, LLVMAdd },
  [IR_SUB] = { BINARY, LLVMSub },
  [IR_MUL] = { BINARY, LLVMMul },
  [IR_AND] = { LOGIC, LLVMAnd },
  [IR_OR] = { LOGIC, LLVMOr },
  [IR_XOR] = { LOGIC, LLVMXor },
  [IR_SHL] = { SHIFT, LLVMShl },
  [IR_SHR] = { SHIFT, LLVMLShr },
  [IR_SAR] = { SHIFT, LLVMAShr },
  [IR_MIN_S] = { INTRINSIC, .intrinsic = "llvm.smin" },
  [IR_MAX_S] = { INTRINSIC, .intrinsic = "llvm.smax" },
  [IR_MIN_U] = { INTRINSIC, .intrinsic = "llvm.umin" },
  [IR_MAX_U] = { INTRINSIC, .intrinsic = "llvm.umax" },
  [IR_POPCOUNT] = { INTRINSIC, .intrinsic = "llvm.ctpop" },
  [IR_CLZ] = { COUNT_ZEROS, .intrinsic = "llvm.ctlz" },
  [IR_CTZ] = { COUNT_ZEROS, .intrinsic = "llvm.cttz" },
  [IR_REVERSE] = { INTRINSIC, .intrinsic = "llvm.bitreverse" },
  [IR_LO] = { .form = SPECIAL },
  [IR_HI] = { .form = SPECIAL },
  [IR_PACK] = { .form = SPECIAL },
  [IR_EQ] = { COMPARE, LLVMIntEQ },
  [IR_NE] = { COMPARE, LLVMIntNE },
  [IR_LT_S] = { COMPARE, LLVMIntSLT },
  [IR_LE_S] = { COMPARE, LLVMIntSLE },
  [IR_LT_U] = { COMPARE, LLVMIntULT },
  [IR_LE_U] = { COMPARE, LLVMIntULE },
  [IR_CARRY] = { .form = SPECIAL },
  [IR_FEQ] = { FLOAT_COMPARE, LLVMRealOEQ },
  [IR_FNE] = { FLOAT_COMPARE, LLVMRealONE },
  [IR_FLT] = { FLOAT_COMPARE, LLVMRealOLT },
  [IR_FLE] = { FLOAT_COMPARE, LLVMRealOLE },
  [IR_FORDER] = { FLOAT_COMPARE, LLVMRealORD },
  [IR_FADD] = { FLOAT_BINARY, LLVMFAdd },
  [IR_FSUB] = { FLOAT_BINARY, LLVMFSub },
  [IR_FMUL] = { FLOAT_BINARY, LLVMFMul },
  [IR_FDIV] = { FLOAT_BINARY, LLVMFDiv },
  [IR_FMA] = { FLOAT_INTRINSIC, .intrinsic = "llvm.fma" },
  [IR_FMIN] = { FLOAT_EXTREME, LLVMRealOLT },
  [IR_FMAX] = { FLOAT_EXTREME, LLVMRealOGT },
  [IR_FSQRT] = { FLOAT_INTRINSIC, .intrinsic = "llvm.sqrt" },
  [IR_FNEG] = { .form = FLOAT_SPECIAL },
  [IR_FABS] = { FLOAT_INTRINSIC, .intrinsic = "llvm.fabs" },
  [IR_FFLOOR] = { FLOAT_INTRINSIC, .intrinsic = "llvm.floor" },
  [IR_FCEIL] = { FLOAT_INTRINSIC, .intrinsic = "llvm.ceil" },
  [IR_FTRUNC] = { FLOAT_INTRINSIC, .intrinsic = "llvm.trunc" },
  [IR_FROUND] = { FLOAT_INTRINSIC, .intrinsic = "llvm.roundeven" },
  [IR_S_TO_F32] = { TO_FLOAT, LLVMSIToFP },
  [IR_U_TO_F32] = { TO_FLOAT, LLVMUIToFP },
  [IR_S_TO_F64] = { TO_FLOAT, LLVMSIToFP },
  [IR_U_TO_F64] = { TO_FLOAT, LLVMUIToFP },
  [IR_F_TO_F32] = { .form = FLOAT_SPECIAL },
  [IR_F_TO_F64] = { .form = FLOAT_SPECIAL },
  [IR_F_TO_S32] = { .form = FLOAT_SPECIAL },
  [IR_F_TO_U32] = { .form = FLOAT_SPECIAL },
};

static bool
has_lanes (LLVMValueRef value)
{
  return is_vector (LLVMTypeOf (value));
}

static LLVMTypeRef
float_result (const struct emitter *e, const struct ir_node *node, LLVMValueRef like)
{
  return shaped_like (node->wide ? LLVMDoubleTypeInContext (e->context) : LLVMFloatTypeInContext (e->context),
                      LLVMTypeOf (like));
}

LLVMValueRef
emit_half (struct emitter *e, LLVMValueRef x, bool high)
{
  if (!has_lanes (x))
    return BUILD (Trunc, high ? BUILD (LShr, x, constant (e->i64, 32)) : x, e->i32);
  LLVMValueRef words = BUILD (BitCast, x, LLVMVectorType (e->i32, 2 * IR_LANES));
  return pick_lanes (e, words, LLVMGetPoison (LLVMTypeOf (words)), IR_LANES, high, 2);
}

LLVMValueRef
emit_pack (struct emitter *e, LLVMValueRef low, LLVMValueRef high)
{
  LLVMTypeRef wide = shaped_like (e->i64, LLVMTypeOf (low));
  if (!has_lanes (low) || LLVMIsConstant (high))
    return BUILD (Or, BUILD (Shl, BUILD (ZExt, high, wide), constant (wide, 32)), BUILD (ZExt, low, wide));
  LLVMValueRef order[2 * IR_LANES];
  for (uint32_t i = 0; i < 2 * IR_LANES; i++)
    order[i] = constant (e->i32, i / 2 + i % 2 * IR_LANES);
  return BUILD (BitCast, BUILD (ShuffleVector, low, high, LLVMConstVector (order, 2 * IR_LANES)), wide);
}

static LLVMValueRef
compare_with (struct emitter *e, LLVMRealPredicate predicate, LLVMValueRef x, double bound)
{
  LLVMValueRef scalar = LLVMConstReal (element_type (LLVMTypeOf (x)), bound);
  return BUILD (FCmp, predicate, x, has_lanes (x) ? splat (e, scalar) : scalar);
}

/* LLVM's own saturating conversions are done a lane at a time.  */
static LLVMValueRef
saturate (struct emitter *e, LLVMValueRef x, bool is_signed)
{
  LLVMTypeRef type = shaped_like (e->i32, LLVMTypeOf (x));
  LLVMValueRef below = is_signed ? BUILD (Select, compare_with (e, LLVMRealUNO, x, 0), constant (type, 0),
                                          constant (type, (uint32_t)INT32_MIN))
                                 : constant (type, 0);
  LLVMValueRef result = BUILD (Select, compare_with (e, LLVMRealOGT, x, is_signed ? -0x1p31 : 0),
                               BUILD (Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, x, type), below);
  return BUILD (Select, compare_with (e, LLVMRealOGE, x, is_signed ? 0x1p31 : 0x1p32),
                constant (type, is_signed ? INT32_MAX : UINT32_MAX), result);
}

static LLVMValueRef
emit_special (struct emitter *e, const struct ir_node *node, LLVMValueRef x, LLVMValueRef y)
{
  switch (node->op)
    {
    case IR_LO:
    case IR_HI:
      return emit_half (e, x, node->op == IR_HI);
    case IR_PACK:
      return ir_is_sign_extension (e->block, node) ? BUILD (SExt, x, shaped_like (e->i64, LLVMTypeOf (x)))
                                                   : emit_pack (e, x, y);
    case IR_CARRY:
      return BUILD (ICmp, LLVMIntULT, BUILD (Add, x, y), x);
    case IR_FNEG:
      return BUILD (FNeg, x);
    case IR_F_TO_S32:
    case IR_F_TO_U32:
      return saturate (e, x, node->op == IR_F_TO_S32);
    default:
      return BUILD (FPCast, x, float_result (e, node, x));
    }
}

static LLVMValueRef
evaluate_by_port (struct emitter *e, const struct ir_node *node, LLVMValueRef args[3])
{
  LLVMValueRef op = constant (e->i32, IR_TYPED_OP (node->op, node->wide_operands));
  const bool vector = has_lanes (args[0]);
  for (uint32_t k = 0; k < 3; k++)
    args[k] = !args[k] ? args[0] : vector ? pass_vector (e, k, args[k]) : BUILD (ZExtOrBitCast, args[k], e->i64);
  if (!vector)
    return BUILD (TruncOrBitCast, pure (e, CALL_PORT (e->i64, evaluate, op, args[0], args[1], args[2])),
                  node->wide ? e->i64 : e->i32);
  CALL_PORT (NULL, evaluate_lanes, op, e->buffers[3], args[0], args[1], args[2]);
  return load (e, node_type (e, node), e->buffers[3], 64);
}

/* The two choices differ only between zeros.  NaNs take the slow way.  */
static LLVMValueRef
extreme (struct emitter *e, const struct ir_node *node, LLVMRealPredicate wins, LLVMValueRef x, LLVMValueRef y)
{
  LLVMValueRef one = as_integer (e, BUILD (Select, BUILD (FCmp, wins, x, y), x, y));
  LLVMValueRef other = as_integer (e, BUILD (Select, BUILD (FCmp, wins, y, x), y, x));
  LLVMValueRef quick = as_float (e, BUILD (BinOp, node->op == IR_FMIN ? LLVMOr : LLVMAnd, one, other));
  LLVMValueRef unordered = BUILD (FCmp, LLVMRealUNO, x, y);
  if (has_lanes (x))
    unordered = BUILD (IsNotNull, BUILD (And, BUILD (BitCast, unordered, e->i64),
                                         constant (e->i64, e->demand[node - e->block->nodes])));
  LLVMBasicBlockRef before = LLVMGetInsertBlock (e->builder), rare = new_block (e), after = new_block (e);
  branch_likely (e, BUILD (Not, unordered), after, rare);

  LLVMPositionBuilderAtEnd (e->builder, rare);
  LLVMValueRef slow
      = as_float (e, evaluate_by_port (e, node, (LLVMValueRef[3]){ as_integer (e, x), as_integer (e, y) }));
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return join (e, quick, before, slow, rare);
}

LLVMValueRef
emit_lanewise (struct emitter *e, const struct ir_node *node, LLVMValueRef args[3])
{
  const enum form form = spellings[node->op].form;
  const uint32_t code = spellings[node->op].code;
  if (form == LOGIC && e->block->nodes[node->arg[0]].flag && e->block->nodes[node->arg[1]].flag)
    return BUILD (BinOp, code, as_condition (e, args[0]), as_condition (e, args[1]));

  uint32_t count = 0;
  for (; count < 3 && args[count]; count++)
    args[count] = form >= FLOAT_BINARY ? as_float (e, args[count]) : as_integer (e, args[count]);
  LLVMValueRef x = args[0], y = args[1];
  LLVMTypeRef type = LLVMTypeOf (x);
  switch (form)
    {
    case BINARY:
    case LOGIC:
    case FLOAT_BINARY:
      return BUILD (BinOp, code, x, y);
    case SHIFT:
      return BUILD (BinOp, code, x, BUILD (And, y, constant (type, node->wide ? 63 : 31)));
    case COMPARE:
      return BUILD (ICmp, code, x, y);
    case FLOAT_COMPARE:
      return BUILD (FCmp, code, x, y);
    case INTRINSIC:
    case FLOAT_INTRINSIC:
      return call_intrinsic (e, spellings[node->op].intrinsic, type, args, count);
    case COUNT_ZEROS:
      return call_intrinsic (e, spellings[node->op].intrinsic, type, COUNTED (x, constant (e->i1, false)));
    case TO_FLOAT:
      return BUILD (Cast, code, x, float_result (e, node, x));
    case FLOAT_EXTREME:
      return extreme (e, node, code, x, y);
    case BY_PORT:
      return evaluate_by_port (e, node, args);
    default:
      return emit_special (e, node, x, y);
    }
}
