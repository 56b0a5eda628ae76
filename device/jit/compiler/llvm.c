/* llvm.c - Shorthands for LLVM's C API.  */
#include "device/jit/compiler/emit.h"

#include <string.h>

enum
{
  MAX_ARGS = 8
};

bool
is_vector (LLVMTypeRef type)
{
  return LLVMGetTypeKind (type) == LLVMVectorTypeKind;
}

LLVMTypeRef
shaped_like (LLVMTypeRef element, LLVMTypeRef like)
{
  return is_vector (like) ? LLVMVectorType (element, LLVMGetVectorSize (like)) : element;
}

LLVMTypeRef
element_type (LLVMTypeRef type)
{
  return is_vector (type) ? LLVMGetElementType (type) : type;
}

LLVMTypeRef
node_type (const struct emitter *e, const struct ir_node *node)
{
  LLVMTypeRef element = node->wide ? e->i64 : e->i32;
  return node->vector ? LLVMVectorType (element, IR_LANES) : element;
}

LLVMValueRef
constant (LLVMTypeRef type, uint64_t value)
{
  const uint32_t unused_bits = 64 - LLVMGetIntTypeWidth (element_type (type));
  LLVMValueRef scalar = LLVMConstInt (element_type (type), value << unused_bits >> unused_bits, false), lanes[IR_LANES];
  if (!is_vector (type))
    return scalar;
  for (size_t i = 0; i < IR_LANES; i++)
    lanes[i] = scalar;
  return LLVMConstVector (lanes, LLVMGetVectorSize (type));
}

LLVMValueRef
sequence (LLVMTypeRef element, uint32_t count, uint64_t first, int64_t stride)
{
  LLVMValueRef lanes[IR_LANES];
  for (uint32_t i = 0; i < count; i++)
    lanes[i] = constant (element, first + i * stride);
  return LLVMConstVector (lanes, count);
}

LLVMValueRef
ramp (LLVMTypeRef element, int64_t stride)
{
  return sequence (element, IR_LANES, 0, stride);
}

LLVMValueRef
pick_lanes (struct emitter *e, LLVMValueRef x, LLVMValueRef y, uint32_t count, uint32_t first, uint32_t stride)
{
  return BUILD (ShuffleVector, x, y, sequence (e->i32, count, first, stride));
}

LLVMValueRef
splat_lanes (struct emitter *e, LLVMValueRef scalar, uint32_t count)
{
  LLVMValueRef none = LLVMGetPoison (LLVMVectorType (LLVMTypeOf (scalar), count));
  return pick_lanes (e, BUILD (InsertElement, none, scalar, constant (e->i32, 0)), none, count, 0, 0);
}

LLVMValueRef
splat (struct emitter *e, LLVMValueRef scalar)
{
  return splat_lanes (e, scalar, IR_LANES);
}

LLVMValueRef
padded (struct emitter *e, LLVMValueRef vector)
{
  const uint32_t count = LLVMGetVectorSize (LLVMTypeOf (vector));
  LLVMValueRef order[IR_LANES];
  for (uint32_t lane = 0; lane < IR_LANES; lane++)
    order[lane] = constant (e->i32, lane < count ? lane : count);
  return count == IR_LANES
             ? vector
             : BUILD (ShuffleVector, vector, LLVMConstNull (LLVMTypeOf (vector)), LLVMConstVector (order, IR_LANES));
}

LLVMValueRef
as_integer (struct emitter *e, LLVMValueRef value)
{
  LLVMTypeRef type = LLVMTypeOf (value), element = element_type (type);
  if (element == e->i1)
    return BUILD (ZExt, value, shaped_like (e->i32, type));
  if (LLVMGetTypeKind (element) == LLVMIntegerTypeKind)
    return value;
  return BUILD (BitCast, value, shaped_like (LLVMGetTypeKind (element) == LLVMDoubleTypeKind ? e->i64 : e->i32, type));
}

LLVMValueRef
as_float (struct emitter *e, LLVMValueRef value)
{
  LLVMTypeRef type = LLVMTypeOf (value), element = element_type (type);
  if (LLVMGetTypeKind (element) != LLVMIntegerTypeKind)
    return value;
  element = element == e->i64 ? LLVMDoubleTypeInContext (e->context) : LLVMFloatTypeInContext (e->context);
  return BUILD (BitCast, as_integer (e, value), shaped_like (element, type));
}

LLVMValueRef
as_condition (struct emitter *e, LLVMValueRef value)
{
  if (element_type (LLVMTypeOf (value)) == e->i1)
    return value;
  value = as_integer (e, value);
  return BUILD (ICmp, LLVMIntNE, value, LLVMConstNull (LLVMTypeOf (value)));
}

LLVMValueRef
advance (struct emitter *e, LLVMValueRef pointer, LLVMValueRef bytes)
{
  return BUILD (GEP2, LLVMInt8TypeInContext (e->context), pointer, COUNTED (bytes));
}

LLVMValueRef
byte_offset (struct emitter *e, LLVMValueRef base, uint64_t offset)
{
  return BUILD (InBoundsGEP2, LLVMInt8TypeInContext (e->context), base, COUNTED (constant (e->i64, offset)));
}

LLVMValueRef
load (struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer, uint32_t alignment)
{
  LLVMValueRef instruction = BUILD (Load2, type, pointer);
  LLVMSetAlignment (instruction, alignment);
  return instruction;
}

LLVMValueRef
store (struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, uint32_t alignment)
{
  LLVMValueRef instruction = LLVMBuildStore (e->builder, value, pointer);
  LLVMSetAlignment (instruction, alignment);
  return instruction;
}

/* This is twice as fast as the processor's gather.  */
LLVMValueRef
access_each (struct emitter *e, LLVMTypeRef type, LLVMValueRef pointers, LLVMValueRef data)
{
  LLVMValueRef loaded = LLVMGetPoison (type);
  for (uint32_t lane = 0; lane < LLVMGetVectorSize (type); lane++)
    {
      LLVMValueRef index = constant (e->i32, lane), pointer = BUILD (ExtractElement, pointers, index);
      if (data)
        store (e, BUILD (ExtractElement, data, index), pointer, 1);
      else
        loaded = BUILD (InsertElement, loaded, load (e, element_type (type), pointer, 1), index);
    }
  return loaded;
}

void
prefetch_ahead (struct emitter *e, LLVMValueRef pointer, bool for_store)
{
  enum
  {
    DISTANCE = 4096,
    TO_ALL_CACHES = 3,
    OF_DATA = 1
  };
  call_intrinsic (e, "llvm.prefetch", NULL,
                  COUNTED (advance (e, pointer, constant (e->i64, DISTANCE)), constant (e->i32, for_store),
                           constant (e->i32, TO_ALL_CACHES), constant (e->i32, OF_DATA)));
}

LLVMValueRef
pass_vector (struct emitter *e, uint32_t index, LLVMValueRef vector)
{
  store (e, as_integer (e, vector), e->buffers[index], 64);
  return e->buffers[index];
}

LLVMValueRef
call_intrinsic (struct emitter *e, const char *name, LLVMTypeRef type, LLVMValueRef *args, uint32_t count)
{
  LLVMTypeRef overloads[2] = { type };
  size_t overload_count = type != NULL;
  for (uint32_t i = 0; i < count; i++)
    if (LLVMTypeOf (args[i]) == e->pointer)
      overloads[overload_count++] = e->pointer;
  LLVMValueRef function
      = LLVMGetIntrinsicDeclaration (e->module, LLVMLookupIntrinsicID (name, strlen (name)), overloads, overload_count);
  return BUILD (Call2, LLVMGlobalGetValueType (function), function, args, count);
}

LLVMValueRef
call_port (struct emitter *e, LLVMTypeRef result, size_t member, LLVMValueRef *args, uint32_t count)
{
  LLVMTypeRef types[MAX_ARGS];
  for (uint32_t i = 0; i < count; i++)
    types[i] = LLVMTypeOf (args[i]);
  LLVMTypeRef type = LLVMFunctionType (result ?: LLVMVoidTypeInContext (e->context), types, count, false);
  LLVMValueRef call = BUILD (Call2, type, load (e, e->pointer, byte_offset (e, e->port, member), 8), args, count);
  /* A fault leaves by longjmp, and nothing looks at the registers afterwards.  */
  LLVMAddCallSiteAttribute (call, LLVMAttributeFunctionIndex, attribute (e, "nounwind", 0));
  return call;
}

LLVMValueRef
pure (struct emitter *e, LLVMValueRef call)
{
  static const char *const promises[] = { "memory", "nounwind", "willreturn" };
  for (size_t i = 0; i < sizeof promises / sizeof *promises; i++)
    LLVMAddCallSiteAttribute (call, LLVMAttributeFunctionIndex, attribute (e, promises[i], 0));
  return call;
}

LLVMAttributeRef
attribute (struct emitter *e, const char *name, uint64_t value)
{
  return LLVMCreateEnumAttribute (e->context, LLVMGetEnumAttributeKindForName (name, strlen (name)), value);
}

LLVMBasicBlockRef
new_block (struct emitter *e)
{
  return LLVMAppendBasicBlockInContext (e->context, e->function, "");
}

void
branch_likely (struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef unlikely)
{
  static const char kind[] = "prof", tag[] = "branch_weights";
  LLVMMetadataRef weights[]
      = { LLVMMDStringInContext2 (e->context, tag, sizeof tag - 1), LLVMValueAsMetadata (constant (e->i32, 100000)),
          LLVMValueAsMetadata (constant (e->i32, 1)) };
  LLVMSetMetadata (LLVMBuildCondBr (e->builder, condition, likely, unlikely),
                   LLVMGetMDKindIDInContext (e->context, kind, sizeof kind - 1),
                   LLVMMetadataAsValue (e->context, LLVMMDNodeInContext2 (e->context, weights, 3)));
}

LLVMValueRef
join (struct emitter *e, LLVMValueRef x, LLVMBasicBlockRef from_x, LLVMValueRef y, LLVMBasicBlockRef from_y)
{
  LLVMValueRef phi = BUILD (Phi, LLVMTypeOf (x));
  LLVMAddIncoming (phi, (LLVMValueRef[]){ x, y }, (LLVMBasicBlockRef[]){ from_x, from_y }, 2);
  return phi;
}
