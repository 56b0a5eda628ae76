/* values.c - Emit a block's pure nodes on demand.  An affine vector is made from its first lane.  */
#include "device/jit/compiler/emit.h"

LLVMValueRef
place_offset (struct emitter *e, int64_t place)
{
  return e->row_lanes ? constant (e->i64, place)
                      : load (e, e->i64, advance (e, e->function, constant (e->i64, -8 * (place + 1))), 8);
}

LLVMValueRef
block_offset (struct emitter *e)
{
  return BUILD (And, place_offset (e, e->location), constant (e->i64, ~(uint64_t)IR_VARIANT_MASK));
}

LLVMValueRef
code_address (struct emitter *e, int64_t place)
{
  LLVMValueRef offset = place_offset (e, place);
  return BUILD (Add, e->entry_address, e->row_lanes ? BUILD (Add, block_offset (e), offset) : offset);
}

LLVMValueRef
state_word (struct emitter *e, uint64_t word)
{
  return byte_offset (e, e->state, 4 * (e->row_lanes ? (uint64_t)ir_cell_of_word (word) * e->row_lanes : word));
}

/* Hides where MASK came from.  LLVM 19's x86 back end never finishes on some masks that went from lanes to bits,
   through an AND, and back.  */
static LLVMValueRef
opaque (struct emitter *e, LLVMValueRef mask)
{
  static const char constraints[] = "=r,0";
  LLVMTypeRef type = LLVMFunctionType (e->i64, &e->i64, 1, false);
  LLVMValueRef nothing = LLVMGetInlineAsm (type, "", 0, constraints, sizeof constraints - 1, false, false,
                                           LLVMInlineAsmDialectATT, false);
  return pure (e, BUILD (Call2, type, nothing, COUNTED (mask)));
}

LLVMValueRef
lanes_of_mask (struct emitter *e, LLVMValueRef mask)
{
  if (!LLVMIsAConstantInt (mask))
    return BUILD (BitCast, opaque (e, mask), LLVMVectorType (e->i1, IR_LANES));
  LLVMValueRef lanes[IR_LANES];
  for (uint32_t lane = 0; lane < IR_LANES; lane++)
    lanes[lane] = constant (e->i1, LLVMConstIntGetZExtValue (mask) >> lane & 1);
  return LLVMConstVector (lanes, IR_LANES);
}

static LLVMValueRef
read_word (struct emitter *e, uint64_t word, bool wide)
{
  const struct ir_shape *shape = word < IR_FIRST_SCALAR_WORD && !wide ? &e->registers[word / IR_LANES] : NULL;
  if (shape && word % IR_LANES < shape->lanes && shape->from_zero)
    return constant (e->i32, (uint32_t)(word % IR_LANES * shape->stride));
  const uint32_t cell = ir_cell_of_word (word);
  return cell == IR_NO_CELL ? load (e, e->i32, state_word (e, word), 4) : read_cell (e, cell, wide);
}

static LLVMValueRef
read_vector (struct emitter *e, const struct ir_node *node)
{
  const uint32_t count = ir_lanes_up_to (e->demand[node - e->block->nodes] | 1);
  LLVMValueRef lanes = padded (e, load (e, LLVMVectorType (e->i32, count > IR_LANES / 2 ? IR_LANES : count),
                                        state_word (e, node->imm * IR_LANES), 64));
  if (!cell_is_held (e, node->imm))
    return lanes;
  return BUILD (InsertElement, lanes, read_cell (e, node->imm, false), constant (e->i32, 0));
}

static LLVMValueRef
permute (struct emitter *e, LLVMValueRef vector, LLVMValueRef lanes)
{
  if (LLVMIsConstant (lanes))
    return BUILD (ShuffleVector, vector, LLVMGetPoison (LLVMTypeOf (vector)),
                  BUILD (And, lanes, constant (LLVMTypeOf (lanes), IR_LANES - 1)));
  vector = as_integer (e, vector);
  CALL_PORT (NULL, permute_lanes, constant (e->i32, element_type (LLVMTypeOf (vector)) == e->i64), e->buffers[2],
             pass_vector (e, 0, vector), pass_vector (e, 1, lanes));
  return load (e, LLVMTypeOf (vector), e->buffers[2], 64);
}

static LLVMValueRef
choose (struct emitter *e, LLVMValueRef flag, LLVMValueRef x, LLVMValueRef y)
{
  if (LLVMTypeOf (x) == LLVMTypeOf (y))
    return BUILD (Select, as_condition (e, flag), x, y);
  return BUILD (Select, as_condition (e, flag), as_integer (e, x), as_integer (e, y));
}

static LLVMValueRef
remember (struct emitter *e, LLVMValueRef *field, LLVMValueRef value)
{
  e->remembered[e->remembered_count++] = field;
  return *field = value;
}

void
forget_since (struct emitter *e, uint32_t mark)
{
  while (e->remembered_count > mark)
    *e->remembered[--e->remembered_count] = NULL;
}

/* The depth of these recursions is bounded by the size of a block.  */
/* NOLINTBEGIN(misc-no-recursion) */

static LLVMValueRef
emit_node (struct emitter *e, const struct ir_node *node)
{
  LLVMValueRef args[3];
  for (size_t k = 0; k < 3; k++)
    args[k] = node->arg[k] ? value_of (e, node->arg[k]) : NULL;
  switch (node->op)
    {
    case IR_SELECT:
      return choose (e, args[0], args[1], args[2]);
    case IR_CONST:
      return constant (node_type (e, node), node->imm);
    case IR_CODE_ADDRESS:
      return code_address (e, (int64_t)node->imm);
    case IR_GET:
      return read_word (e, node->imm, node->wide);
    case IR_GET_VECTOR:
      return read_vector (e, node);
    case IR_EXTRACT:
      return BUILD (ExtractElement, args[0], constant (e->i32, node->imm));
    case IR_INSERT:
      return BUILD (InsertElement, as_integer (e, args[0]), as_integer (e, args[1]), constant (e->i32, node->imm));
    case IR_PERMUTE:
      return permute (e, args[0], as_integer (e, args[1]));
    case IR_BALLOT:
      return BUILD (BitCast, as_condition (e, args[0]), e->i64);
    case IR_UNBALLOT:
      return lanes_of_mask (e, as_integer (e, args[0]));
    default:
      return emit_lanewise (e, node, args);
    }
}

LLVMValueRef
value_of (struct emitter *e, ir_ref ref)
{
  const struct ir_shape shape = e->shapes[ref];
  LLVMValueRef *value = &e->emitted[ref].value;
  if (*value)
    return *value;
  if (shape.lanes < ir_lanes_up_to (e->demand[ref] | 1) || shape.guarded)
    return remember (e, value, emit_node (e, &e->block->nodes[ref]));
  LLVMValueRef first = first_lane_of (e, ref);
  if (shape.stride == 0)
    return remember (e, value, splat (e, first));
  first = as_integer (e, first);
  return remember (e, value, BUILD (Add, splat (e, first), ramp (LLVMTypeOf (first), shape.stride)));
}

LLVMValueRef
integer_of (struct emitter *e, ir_ref ref)
{
  return as_integer (e, value_of (e, ref));
}

LLVMValueRef
first_lane_of (struct emitter *e, ir_ref ref)
{
  const struct ir_node *node = &e->block->nodes[ref];
  LLVMValueRef *first = &e->emitted[ref].first_lane, args[3];
  if (*first)
    return *first;
  if (node->op == IR_SPLAT)
    return remember (e, first, value_of (e, node->arg[0]));
  if (node->op == IR_SELECT)
    return remember (e, first, first_lane_of (e, node->arg[1]));
  if (node->op == IR_LANE_ID)
    return remember (e, first, constant (e->i32, 0));
  if (node->op == IR_GET_VECTOR)
    return remember (e, first, read_word (e, node->imm * IR_LANES, false));
  /* The upper half of a sign extension is not affine, and is not looked at.  */
  const bool extends = node->op == IR_PACK && ir_is_sign_extension (e->block, node);
  for (size_t k = 0; k < 3; k++)
    args[k] = node->arg[k] && !(extends && k > 0) ? first_lane_of (e, node->arg[k]) : NULL;
  return remember (e, first, emit_lanewise (e, node, args));
}

/* Whether the affine vector that starts at FIRST reaches its last lane without wrapping.  */
static LLVMValueRef
does_not_wrap (struct emitter *e, LLVMValueRef first, int64_t stride, uint32_t lanes, bool is_signed)
{
  if (stride == 0)
    return constant (e->i1, true);
  first = as_integer (e, first);
  const uint64_t smallest = is_signed ? (uint64_t)INT32_MIN : 0,
                 largest = smallest + (LLVMTypeOf (first) == e->i64 ? UINT64_MAX : UINT32_MAX);
  const uint64_t bound = (stride > 0 ? largest : smallest) - stride * (lanes - 1);
  const LLVMIntPredicate rising = is_signed ? LLVMIntSLE : LLVMIntULE, falling = is_signed ? LLVMIntSGE : LLVMIntUGE;
  return BUILD (ICmp, stride > 0 ? rising : falling, first, constant (LLVMTypeOf (first), bound));
}

static LLVMValueRef
own_check (struct emitter *e, const struct ir_node *node)
{
  if (!ir_shape_needs_check (node, e->shapes))
    return constant (e->i1, true);
  LLVMValueRef x = as_integer (e, first_lane_of (e, node->arg[0]));
  const int64_t x_stride = e->shapes[node->arg[0]].stride;
  const uint32_t lanes = e->shapes[node - e->block->nodes].lanes;
  if (node->op != IR_CARRY)
    return does_not_wrap (e, BUILD (TruncOrBitCast, x, e->i32), x_stride, lanes,
                          node->op == IR_PACK && ir_is_sign_extension (e->block, node));

  LLVMValueRef y = as_integer (e, first_lane_of (e, node->arg[1]));
  const int64_t y_stride = e->shapes[node->arg[1]].stride;
  LLVMValueRef operands
      = BUILD (And, does_not_wrap (e, x, x_stride, lanes, false), does_not_wrap (e, y, y_stride, lanes, false));
  return BUILD (And, operands, does_not_wrap (e, BUILD (Add, x, y), x_stride + y_stride, lanes, false));
}

LLVMValueRef
guard_of (struct emitter *e, ir_ref ref)
{
  const struct ir_node *node = &e->block->nodes[ref];
  if (!e->shapes[ref].guarded)
    return constant (e->i1, true);
  if (e->emitted[ref].guard)
    return e->emitted[ref].guard;
  LLVMValueRef guard = BUILD (And, guard_of (e, node->arg[0]), guard_of (e, node->arg[1]));
  return remember (e, &e->emitted[ref].guard, BUILD (And, guard, own_check (e, node)));
}

/* NOLINTEND(misc-no-recursion) */

LLVMValueRef
early_checks (struct emitter *e)
{
  LLVMValueRef all = constant (e->i1, true);
  for (uint32_t i = 1; i < e->block->first_put; i++)
    {
      const struct ir_node *node = &e->block->nodes[i];
      if (e->shapes[i].lanes && e->demand[i] && !e->shapes[node->arg[0]].late && ir_shape_needs_check (node, e->shapes))
        all = BUILD (And, all, own_check (e, node));
    }
  return all;
}
