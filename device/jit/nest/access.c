/* access.c - Widen loads and stores.  Waves often touch adjacent elements, or the same one, and a gather is slow, so
   those cases are looked for as the code runs.  */
#include "device/jit/nest/widener.h"

struct access
{
  LLVMTypeRef type;  /* A vector.  */
  LLVMValueRef data; /* NULL for a load.  */
};

static bool
adds_constant (LLVMValueRef pointer)
{
  return LLVMIsAGetElementPtrInst (pointer) && LLVMGetNumOperands (pointer) == 2
         && LLVMIsAConstantInt (LLVMGetOperand (pointer, 1));
}

static LLVMValueRef
without_constants (LLVMValueRef pointer)
{
  while (adds_constant (pointer))
    pointer = LLVMGetOperand (pointer, 0);
  return pointer;
}

/* POINTER is that of lane 0.  */
static LLVMValueRef
masked (struct widener *w, const struct access *access, LLVMValueRef pointer)
{
  struct emitter *e = w->e;
  LLVMValueRef alignment = constant (e->i32, 1);
  if (access->data)
    return call_intrinsic (e, "llvm.masked.store", access->type, COUNTED (access->data, pointer, alignment, w->mask));
  return call_intrinsic (e, "llvm.masked.load", access->type,
                         COUNTED (pointer, alignment, w->mask, LLVMConstNull (access->type)));
}

/* Idle lanes go to a spare word.  */
static LLVMValueRef
one_by_one (struct widener *w, const struct access *access, LLVMValueRef pointers)
{
  struct emitter *e = w->e;
  LLVMValueRef spare = byte_offset (e, LLVMGetParam (e->function, NEST_RUN), offsetof (struct ir_nest_run, spare));
  return access_each (e, access->type, BUILD (Select, w->mask, pointers, widen_to_vector (w, spare)), access->data);
}

/* Whether the active lanes of POINTERS lie STRIDE apart, counting from lane 0.  */
static LLVMValueRef
has_stride (struct widener *w, LLVMValueRef pointers, uint64_t stride)
{
  struct emitter *e = w->e;
  /* Adding the same to all lanes changes nothing, and accesses that differ only so can share the answer.  */
  while (adds_constant (pointers))
    pointers = LLVMGetOperand (pointers, 0);
  const bool indexed = LLVMIsAGetElementPtrInst (pointers) && !is_vector (LLVMTypeOf (LLVMGetOperand (pointers, 0)))
                       && LLVMGetGEPSourceElementType (pointers) == LLVMInt8TypeInContext (e->context);
  LLVMValueRef places = BUILD (Freeze, indexed ? LLVMGetOperand (pointers, 1)
                                               : BUILD (PtrToInt, pointers, LLVMVectorType (e->i64, w->lanes)));
  LLVMValueRef expected = BUILD (Add, pick_lanes (e, places, places, w->lanes, 0, 0),
                                 sequence (element_type (LLVMTypeOf (places)), w->lanes, 0, (int64_t)stride));
  return BUILD (Not, widen_any (w, BUILD (And, w->mask, BUILD (ICmp, LLVMIntNE, places, expected))));
}

static LLVMValueRef
varying_access (struct widener *w, const struct access *access, LLVMValueRef pointers)
{
  struct emitter *e = w->e;
  LLVMTypeRef element = element_type (access->type);
  LLVMValueRef first = BUILD (ExtractElement, pointers, constant (e->i32, 0)), results[3];
  LLVMBasicBlockRef ways[3] = { new_block (e), new_block (e), new_block (e) }, after = new_block (e);
  LLVMBasicBlockRef not_adjacent = new_block (e);

  /* This holds if no lane is active, so that nothing is touched then.  */
  LLVMBuildCondBr (e->builder,
                   has_stride (w, pointers, LLVMABISizeOfType (LLVMGetModuleDataLayout (e->module), element)), ways[0],
                   not_adjacent);
  LLVMPositionBuilderAtEnd (e->builder, not_adjacent);
  LLVMBuildCondBr (e->builder, access->data ? constant (e->i1, false) : has_stride (w, pointers, 0), ways[1], ways[2]);
  for (size_t way = 0; way < 3; way++)
    {
      LLVMPositionBuilderAtEnd (e->builder, ways[way]);
      if (way == 0)
        prefetch_ahead (e, first, access->data); /* AMD's processors do not, for masked accesses.  */
      results[way] = way == 0   ? masked (w, access, first)
                     : way == 1 ? widen_to_vector (w, load (e, element, first, 1))
                                : one_by_one (w, access, pointers);
      LLVMBuildBr (e->builder, after);
    }
  LLVMPositionBuilderAtEnd (e->builder, after);
  if (access->data)
    return NULL;
  LLVMValueRef phi = BUILD (Phi, access->type);
  LLVMAddIncoming (phi, results, ways, 3);
  return phi;
}

/* NOLINTBEGIN(misc-no-recursion) */
bool
widen_is_only_accessed (LLVMValueRef pointer)
{
  for (LLVMUseRef use = LLVMGetFirstUse (pointer); use; use = LLVMGetNextUse (use))
    {
      LLVMValueRef user = LLVMGetUser (use);
      if (!LLVMIsALoadInst (user) && !LLVMIsAStoreInst (user)
          && !(adds_constant (user) && widen_is_only_accessed (user)))
        return false;
    }
  return true;
}
/* NOLINTEND(misc-no-recursion) */

LLVMValueRef
widen_access (struct widener *w, LLVMValueRef scalar)
{
  struct emitter *e = w->e;
  const bool stores = LLVMIsAStoreInst (scalar);
  LLVMValueRef place = LLVMGetOperand (scalar, stores), base = without_constants (place);
  LLVMValueRef pointer = widen_operand (w, place), data = stores ? widen_operand (w, LLVMGetOperand (scalar, 0)) : NULL;
  LLVMTypeRef type = LLVMTypeOf (stores ? LLVMGetOperand (scalar, 0) : scalar);
  const struct access access = { LLVMVectorType (type, w->lanes), stores ? widen_to_vector (w, data) : NULL };

  if (base == LLVMGetParam (w->scalar_function, NEST_ROWS))
    return stores ? masked (w, &access, pointer) : load (e, access.type, pointer, 4 * w->lanes);
  if (base == LLVMGetParam (w->scalar_function, NEST_RUN))
    {
      w->failed |= stores && is_vector (LLVMTypeOf (data));
      if (LLVMGetVolatile (scalar))
        pointer = place == base ? w->counters : advance (e, w->counters, LLVMGetOperand (place, 1));
      return stores ? store (e, data, pointer, 8) : load (e, type, pointer, 8);
    }
  if (LLVMIsALoadInst (base) && !is_vector (LLVMTypeOf (pointer)) && !stores)
    return load (e, type, pointer, 1); /* From the port, or from a fixed site.  */
  return varying_access (w, &access, widen_to_vector (w, pointer));
}
