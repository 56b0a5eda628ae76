/* instruction.c - Widen the scalar function's values.  */
#include "device/jit/nest/widener.h"

#include <string.h>

enum
{
  MAX_OPERANDS = 5
};

LLVMValueRef
widen_variable (struct widener *w, LLVMTypeRef type)
{
  struct emitter *e = w->e;
  LLVMBasicBlockRef resume = LLVMGetInsertBlock (e->builder), entry = LLVMGetEntryBasicBlock (e->function);
  LLVMPositionBuilder (e->builder, entry, LLVMGetFirstInstruction (entry));
  LLVMValueRef variable = BUILD (Alloca, type);
  LLVMPositionBuilderAtEnd (e->builder, resume);
  return variable;
}

LLVMValueRef
widen_read (struct widener *w, LLVMValueRef variable)
{
  struct emitter *e = w->e;
  return BUILD (Load2, LLVMGetAllocatedType (variable), variable);
}

void
widen_assign (struct widener *w, LLVMValueRef variable, LLVMValueRef mask, LLVMValueRef value)
{
  struct emitter *e = w->e;
  LLVMBuildStore (e->builder, BUILD (Select, mask, widen_to_vector (w, value), widen_read (w, variable)), variable);
}

/* Then the first assignment needs no mask.  */
void
widen_forget (struct widener *w, LLVMValueRef variable)
{
  LLVMBuildStore (w->e->builder, LLVMGetPoison (LLVMGetAllocatedType (variable)), variable);
}

LLVMValueRef
widen_to_vector (struct widener *w, LLVMValueRef value)
{
  return is_vector (LLVMTypeOf (value)) ? value : splat_lanes (w->e, value, w->lanes);
}

LLVMValueRef
widen_any (struct widener *w, LLVMValueRef mask)
{
  struct emitter *e = w->e;
  return BUILD (IsNotNull, BUILD (BitCast, mask, LLVMIntTypeInContext (e->context, w->lanes)));
}

/* Whether a lane can go from block FROM to block TO by way of the next iteration of a flat loop.  */
static bool
may_pause_between (const struct widener *w, int32_t from, int32_t to)
{
  const int32_t loop = w->graph.nodes[from].loop;
  return loop != GRAPH_NONE && w->blocks[loop].flat && w->blocks[from].stretch != w->blocks[to].stretch;
}

LLVMValueRef
widen_operand (struct widener *w, LLVMValueRef scalar)
{
  if (LLVMIsConstant (scalar))
    return LLVMIsUndef (scalar) ? LLVMConstNull (LLVMTypeOf (scalar)) : scalar;
  const struct counterpart *counterpart = widen_counterpart (w, scalar);
  const bool outlived = counterpart->last
                        && (!graph_in_loop (&w->graph, w->block, w->graph.nodes[counterpart->block].loop)
                            || may_pause_between (w, counterpart->block, w->block));
  return outlived ? widen_read (w, counterpart->last) : counterpart->value;
}

/* Raise *OUTLIVED to the outermost loop that holds the block in hand, and not USER.  */
static void
note_user (const struct widener *w, int32_t user, int32_t *outlived)
{
  const struct graph_node *nodes = w->graph.nodes;
  if (*outlived == GRAPH_NONE && may_pause_between (w, w->block, user))
    *outlived = nodes[w->block].loop;
  for (int32_t loop = *outlived == GRAPH_NONE ? nodes[w->block].loop : *outlived;
       !graph_in_loop (&w->graph, user, loop); loop = nodes[loop].outer)
    *outlived = loop;
}

static int32_t
outlived_loop (struct widener *w, LLVMValueRef scalar)
{
  int32_t outlived = GRAPH_NONE;
  for (LLVMUseRef use = LLVMGetFirstUse (scalar); use; use = LLVMGetNextUse (use))
    {
      LLVMValueRef user = LLVMGetUser (use);
      if (!LLVMIsAPHINode (user))
        note_user (w, widen_counterpart (w, user)->block, &outlived);
      for (uint32_t edge = 0; LLVMIsAPHINode (user) && edge < LLVMCountIncoming (user); edge++)
        if (LLVMGetIncomingValue (user, edge) == scalar)
          note_user (w, widen_counterpart (w, LLVMGetIncomingBlock (user, edge))->block, &outlived);
    }
  return outlived;
}

void
widen_define (struct widener *w, LLVMValueRef scalar, LLVMValueRef value)
{
  struct emitter *e = w->e;
  struct counterpart *counterpart = widen_counterpart (w, scalar);
  counterpart->value = value;
  const int32_t loop = outlived_loop (w, scalar);
  if (loop == GRAPH_NONE)
    return;
  counterpart->last = widen_variable (w, LLVMVectorType (LLVMTypeOf (scalar), w->lanes));
  widen_assign (w, counterpart->last, w->mask, value);
  LLVMBasicBlockRef resume = LLVMGetInsertBlock (e->builder);
  LLVMPositionBuilderBefore (e->builder, w->blocks[loop].loop_entry);
  widen_forget (w, counterpart->last);
  LLVMPositionBuilderAtEnd (e->builder, resume);
}

static LLVMValueRef
give_up (struct widener *w, LLVMValueRef scalar)
{
  w->failed = true;
  return LLVMGetPoison (LLVMTypeOf (scalar));
}

static LLVMValueRef
copy_with (struct widener *w, LLVMValueRef scalar, const LLVMValueRef *operands)
{
  LLVMValueRef copy = LLVMInstructionClone (scalar);
  for (int32_t k = 0; k < LLVMGetNumOperands (scalar); k++)
    LLVMSetOperand (copy, k, operands[k]);
  LLVMInsertIntoBuilder (w->e->builder, copy);
  return copy;
}

static LLVMValueRef
lane_by_lane (struct widener *w, LLVMValueRef scalar, const LLVMValueRef *operands)
{
  struct emitter *e = w->e;
  LLVMValueRef result = LLVMGetPoison (LLVMVectorType (LLVMTypeOf (scalar), w->lanes));
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    {
      LLVMValueRef own[MAX_OPERANDS] = { NULL }, index = constant (e->i32, lane);
      for (int32_t k = 0; k < LLVMGetNumOperands (scalar); k++)
        own[k] = is_vector (LLVMTypeOf (operands[k])) ? BUILD (ExtractElement, BUILD (Freeze, operands[k]), index)
                                                      : operands[k];
      result = BUILD (InsertElement, result, copy_with (w, scalar, own), index);
    }
  return result;
}

/* Those that LLVM makes of the IR's operations are overloaded on their first operand, and any of another type is a
   constant.  */
static LLVMValueRef
widen_intrinsic (struct widener *w, LLVMValueRef scalar, LLVMValueRef *operands)
{
  struct emitter *e = w->e;
  LLVMTypeRef type = LLVMTypeOf (operands[0]);
  if (LLVMTypeOf (scalar) != element_type (type) && LLVMTypeOf (scalar) != e->i1)
    return give_up (w, scalar);
  for (uint32_t k = 1; k < LLVMGetNumArgOperands (scalar); k++)
    if (LLVMTypeOf (operands[k]) != type)
      operands[k] = LLVMGetOperand (scalar, k);
  LLVMValueRef function
      = LLVMGetIntrinsicDeclaration (e->module, LLVMGetIntrinsicID (LLVMGetCalledValue (scalar)), &type, 1);
  return BUILD (Call2, LLVMGlobalGetValueType (function), function, operands, LLVMGetNumArgOperands (scalar));
}

static LLVMValueRef
widen_varying (struct widener *w, LLVMValueRef scalar, LLVMValueRef *operands)
{
  struct emitter *e = w->e;
  const LLVMOpcode opcode = LLVMGetInstructionOpcode (scalar);
  const uint32_t count = LLVMGetNumOperands (scalar);
  if (opcode == LLVMGetElementPtr)
    return BUILD (GEP2, LLVMGetGEPSourceElementType (scalar), operands[0], operands + 1, count - 1);
  if (opcode == LLVMCall && !LLVMIsAIntrinsicInst (scalar))
    return lane_by_lane (w, scalar, operands);
  for (uint32_t k = 0; k < count - (opcode == LLVMCall); k++)
    operands[k] = widen_to_vector (w, operands[k]);
  switch (opcode)
    {
    case LLVMICmp:
      return BUILD (ICmp, LLVMGetICmpPredicate (scalar), operands[0], operands[1]);
    case LLVMFCmp:
      return BUILD (FCmp, LLVMGetFCmpPredicate (scalar), operands[0], operands[1]);
    case LLVMSelect:
      return BUILD (Select, operands[0], operands[1], operands[2]);
    case LLVMFNeg:
      return BUILD (FNeg, operands[0]);
    case LLVMFreeze:
      return BUILD (Freeze, operands[0]);
    case LLVMCall:
      return widen_intrinsic (w, scalar, operands);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
      return give_up (w, scalar); /* An idle lane could trap.  */
    default:
      break;
    }
  if (LLVMIsACastInst (scalar))
    return BUILD (Cast, opcode, operands[0], LLVMVectorType (LLVMTypeOf (scalar), w->lanes));
  return LLVMIsABinaryOperator (scalar) ? BUILD (BinOp, opcode, operands[0], operands[1]) : give_up (w, scalar);
}

static LLVMValueRef
widen_value (struct widener *w, LLVMValueRef scalar)
{
  struct emitter *e = w->e;
  if (LLVMIsALoadInst (scalar) || LLVMIsAStoreInst (scalar))
    return widen_access (w, scalar);
  if (LLVMIsACallInst (scalar) && LLVMGetCalledValue (scalar) == LLVMGetNamedFunction (e->module, NEST_COUNT_LANES))
    {
      LLVMValueRef bits = BUILD (ZExt, BUILD (BitCast, w->mask, LLVMIntTypeInContext (e->context, w->lanes)), e->i64);
      return call_intrinsic (e, "llvm.ctpop", e->i64, COUNTED (bits));
    }

  LLVMValueRef operands[MAX_OPERANDS] = { NULL };
  bool varies = false;
  if (LLVMGetNumOperands (scalar) > MAX_OPERANDS)
    return give_up (w, scalar);
  for (int32_t k = 0; k < LLVMGetNumOperands (scalar); k++)
    {
      operands[k] = widen_operand (w, LLVMGetOperand (scalar, k));
      varies |= is_vector (LLVMTypeOf (operands[k]));
    }
  return varies ? widen_varying (w, scalar, operands) : copy_with (w, scalar, operands);
}

void
widen_instruction (struct widener *w, LLVMValueRef scalar)
{
  const LLVMTypeKind kind = LLVMGetTypeKind (LLVMTypeOf (scalar));
  /* An assumption need not hold for an idle lane.  */
  if (kind == LLVMVoidTypeKind && LLVMIsAIntrinsicInst (scalar))
    return;
  if (kind == LLVMStructTypeKind || kind == LLVMVectorTypeKind)
    widen_counterpart (w, scalar)->value = give_up (w, scalar);
  else
    widen_define (w, scalar, widen_value (w, scalar));
}
