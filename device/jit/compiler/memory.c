/* memory.c - Emit accesses.  Most are inline behind a window check; the rest go to the port.  */
#include "device/jit/compiler/emit.h"

enum
{
  /* Accesses that are written out lane by lane take long to compile.  */
  MAX_SCATTERED_LANES = 1024,
  CACHE_LINE = 64
};

static uint32_t
next_window (struct emitter *e, uint32_t log2_size, const struct ir_node *node)
{
  return ir_window_index (log2_size, node->op != IR_LOAD, e->next_window++);
}

/* SITE is from the start of the block in hand.  */
static LLVMValueRef
in_region (struct emitter *e, uint64_t site)
{
  return BUILD (Add, BUILD (Shl, block_offset (e), constant (e->i64, IR_SITE_OFFSET_SHIFT)), constant (e->i64, site));
}

static LLVMValueRef
site (struct emitter *e, const struct ir_node *node, uint32_t window)
{
  return in_region (e, ir_site (node, window));
}

#define WINDOW_FIELD(type, window, field)                                                                              \
  load (e, type, byte_offset (e, e->port, offsetof (struct ir_port, windows[window].field)), 8)

static LLVMValueRef
in_window (struct emitter *e, uint32_t window, LLVMValueRef offset)
{
  return BUILD (ICmp, LLVMIntULT, offset, WINDOW_FIELD (e->i64, window, limit));
}

static LLVMTypeRef
memory_type (const struct emitter *e, const struct ir_node *node)
{
  return LLVMIntTypeInContext (e->context, 8 << node->access.log2_size);
}

static bool
is_used_as_double (const struct emitter *e, const struct ir_node *node)
{
  const ir_ref ref = node - e->block->nodes;
  for (const struct ir_node *user = node; user < e->block->nodes + e->block->first_put; user++)
    if (user->op >= IR_FADD && user->op < IR_S_TO_F32
        && (user->arg[0] == ref || user->arg[1] == ref || user->arg[2] == ref))
      return true;
  return false;
}

/* Load a TYPE, or store DATA as one.  */
static LLVMValueRef
plain_access (struct emitter *e, const struct ir_node *node, LLVMTypeRef type, LLVMValueRef pointer, LLVMValueRef data)
{
  if (!data && !node->vector && node->wide && is_used_as_double (e, node))
    type = LLVMDoubleTypeInContext (e->context);
  LLVMValueRef access = data ? store (e, BUILD (TruncOrBitCast, data, type), pointer, 1) : load (e, type, pointer, 1);
  LLVMSetVolatile (access, node->access.coherent);
  if (data || node->wide)
    return data ? NULL : access;
  return BUILD (ZExtOrBitCast, access, shaped_like (e->i32, type));
}

/* Call a function of the port through a calling convention that saves the integer registers, so that a miss costs the
   path around it neither those nor compile time.  (The one that also saves vectors clears their upper halves in
   LLVM 19.)  */
static LLVMValueRef
call_on_miss (struct emitter *e, const char *name, size_t member, LLVMValueRef *args, uint32_t count)
{
  LLVMValueRef function = LLVMGetNamedFunction (e->module, name);
  if (!function)
    {
      LLVMTypeRef types[] = { e->pointer, e->i64, e->i64, e->i64 };
      function = LLVMAddFunction (e->module, name, LLVMFunctionType (e->pointer, types, count, false));
      LLVMSetLinkage (function, LLVMInternalLinkage);
      LLVMSetFunctionCallConv (function, LLVMPreserveMostCallConv);
      LLVMAddAttributeAtIndex (function, LLVMAttributeFunctionIndex, attribute (e, "nounwind", 0));

      LLVMBasicBlockRef resume = LLVMGetInsertBlock (e->builder);
      LLVMValueRef port = e->port, parameters[sizeof types / sizeof *types];
      LLVMGetParams (function, parameters);
      LLVMPositionBuilderAtEnd (e->builder, LLVMAppendBasicBlockInContext (e->context, function, ""));
      e->port = parameters[0];
      LLVMBuildRet (e->builder, call_port (e, e->pointer, member, parameters, count));
      e->port = port;
      LLVMPositionBuilderAtEnd (e->builder, resume);
    }
  LLVMValueRef call = BUILD (Call2, LLVMGlobalGetValueType (function), function, args, count);
  LLVMSetInstructionCallConv (call, LLVMPreserveMostCallConv);
  return call;
}

#define CALL_ON_MISS(member, ...)                                                                                      \
  call_on_miss (e, #member, offsetof (struct ir_port, member), COUNTED (e->port, __VA_ARGS__))

static uint32_t
log2_rounded_up (uint32_t number)
{
  return 31 - __builtin_clz (2 * number - 1);
}

/* A processor's own prefetching loses track of accesses that are several lines long.  */
static void
prefetch_lines (struct emitter *e, LLVMValueRef host, uint32_t bytes, bool for_store)
{
  for (uint32_t line = 0; line < bytes; line += CACHE_LINE)
    prefetch_ahead (e, advance (e, host, constant (e->i64, line)), for_store);
}

static LLVMValueRef
locate_span (struct emitter *e, const struct ir_span *span, LLVMBasicBlockRef otherwise)
{
  /* A span of scalars may fill a small mapping, which a window for the next power of 2 would never fit.  */
  const bool of_vectors = e->block->nodes[span->root].vector;
  const uint32_t log2_size = of_vectors ? log2_rounded_up (span->bytes) : 0;
  const uint32_t window = ir_window_index (log2_size, span->written, e->next_window++);
  LLVMValueRef root = as_integer (e, (of_vectors ? first_lane_of : value_of) (e, span->root));
  LLVMValueRef offset
      = BUILD (Sub, BUILD (Add, root, constant (e->i64, span->offset)), WINDOW_FIELD (e->i64, window, base));
  LLVMValueRef host = advance (e, WINDOW_FIELD (e->pointer, window, host), offset);
  LLVMValueRef last = BUILD (Add, offset, constant (e->i64, of_vectors ? 0 : span->bytes - 1));
  if (of_vectors)
    prefetch_lines (e, host, span->bytes, span->written);
  LLVMBasicBlockRef before = LLVMGetInsertBlock (e->builder), miss = new_block (e), after = new_block (e);
  branch_likely (e, BUILD (And, in_window (e, window, offset), in_window (e, window, last)), after, miss);

  LLVMPositionBuilderAtEnd (e->builder, miss);
  LLVMValueRef found = CALL_ON_MISS (cover, site (e, &e->block->nodes[span->first_access], window), offset,
                                     constant (e->i64, span->bytes));
  branch_likely (e, BUILD (IsNotNull, found), after, otherwise);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return join (e, host, before, found, miss);
}

void
locate_spans (struct emitter *e, LLVMBasicBlockRef otherwise)
{
  ir_find_spans (e->block, e->shapes, &e->spans);
  for (uint32_t i = 0; i < e->spans.count; i++)
    e->span_hosts[i] = locate_span (e, &e->spans.spans[i], otherwise);
}

static LLVMValueRef
scalar_pointer (struct emitter *e, const struct ir_node *node)
{
  const uint32_t window = next_window (e, node->access.log2_size, node);
  LLVMValueRef offset = BUILD (Sub, integer_of (e, node->arg[0]), WINDOW_FIELD (e->i64, window, base));
  LLVMValueRef host = WINDOW_FIELD (e->pointer, window, host);
  LLVMBasicBlockRef before = LLVMGetInsertBlock (e->builder), miss = new_block (e), after = new_block (e);
  branch_likely (e, in_window (e, window, offset), after, miss);

  LLVMPositionBuilderAtEnd (e->builder, miss);
  LLVMValueRef moved = CALL_ON_MISS (translate, site (e, node, window), offset);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return advance (e, join (e, host, before, moved, miss), offset);
}

/* Through WINDOW.  With BY_FIRST_LANE, the lanes are known to be adjacent.  */
static LLVMValueRef
transfer (struct emitter *e, const struct ir_node *node, LLVMValueRef data, uint32_t window, uint32_t run_window,
          bool by_first_lane)
{
  LLVMValueRef where = by_first_lane ? as_integer (e, first_lane_of (e, node->arg[0]))
                                     : pass_vector (e, 0, value_of (e, node->arg[0]));
  call_port (e, NULL, by_first_lane ? offsetof (struct ir_port, transfer_run) : offsetof (struct ir_port, transfer),
             COUNTED (e->port, site (e, node, window), where, integer_of (e, node->arg[1]),
                      data ? pass_vector (e, 1, data) : e->buffers[1], constant (e->i32, run_window)));
  return data ? NULL : load (e, node_type (e, node), e->buffers[1], 64);
}

/* The number of lanes in MASK if it is a constant that has the first lanes only; else 0.  */
static uint32_t
leading_lanes (LLVMValueRef mask)
{
  const uint64_t bits = LLVMIsAConstantInt (mask) ? LLVMConstIntGetZExtValue (mask) : 0;
  return (bits & (bits + 1)) == 0 ? __builtin_popcountll (bits) : 0;
}

static LLVMValueRef
masked_access (struct emitter *e, const struct ir_node *node, LLVMValueRef pointer, LLVMValueRef mask,
               LLVMValueRef data)
{
  LLVMTypeRef type = LLVMVectorType (memory_type (e, node), IR_LANES);
  LLVMValueRef alignment = constant (e->i32, 1), lanes = lanes_of_mask (e, mask);
  if (data)
    return call_intrinsic (e, "llvm.masked.store", type,
                           COUNTED (BUILD (TruncOrBitCast, data, type), pointer, alignment, lanes));
  LLVMValueRef loaded
      = call_intrinsic (e, "llvm.masked.load", type, COUNTED (pointer, alignment, lanes, LLVMConstNull (type)));
  return BUILD (ZExtOrBitCast, loaded, node_type (e, node));
}

static LLVMValueRef
leading_access (struct emitter *e, const struct ir_node *node, LLVMValueRef pointer, uint32_t count, LLVMValueRef data)
{
  if (data && count < IR_LANES)
    data = pick_lanes (e, data, data, count, 0, 1);
  LLVMValueRef loaded = plain_access (e, node, LLVMVectorType (memory_type (e, node), count), pointer, data);
  return data ? NULL : padded (e, loaded);
}

LLVMValueRef
access_at (struct emitter *e, const struct ir_node *node, LLVMValueRef pointer, LLVMValueRef data)
{
  if (!node->vector)
    return plain_access (e, node, memory_type (e, node), pointer, data);
  LLVMValueRef mask = integer_of (e, node->arg[1]);
  const uint32_t count = leading_lanes (mask);
  return count ? leading_access (e, node, pointer, count, data) : masked_access (e, node, pointer, mask, data);
}

static LLVMValueRef
run_access (struct emitter *e, const struct ir_node *node, uint32_t lanes, LLVMValueRef data)
{
  LLVMValueRef address = as_integer (e, first_lane_of (e, node->arg[0]));
  const uint32_t window = next_window (e, node->access.log2_size + log2_rounded_up (lanes), node);
  LLVMBasicBlockRef hit = new_block (e), miss = new_block (e), after = new_block (e);
  LLVMValueRef offset = BUILD (Sub, address, WINDOW_FIELD (e->i64, window, base));
  LLVMValueRef beyond = BUILD (And, integer_of (e, node->arg[1]), constant (e->i64, ~ir_leading_mask (lanes)));
  LLVMValueRef adjacent = BUILD (And, guard_of (e, node->arg[0]), BUILD (IsNull, beyond));
  branch_likely (e, BUILD (And, in_window (e, window, offset), adjacent), hit, miss);

  LLVMPositionBuilderAtEnd (e->builder, hit);
  LLVMValueRef host = advance (e, WINDOW_FIELD (e->pointer, window, host), offset);
  prefetch_lines (e, host, lanes << node->access.log2_size, data);
  LLVMValueRef fast = access_at (e, node, host, data);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, miss);
  const uint32_t mark = e->remembered_count;
  LLVMValueRef slow = transfer (e, node, data, next_window (e, node->access.log2_size, node), window,
                                adjacent == constant (e->i1, true));
  forget_since (e, mark);
  miss = LLVMGetInsertBlock (e->builder);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return data ? NULL : join (e, fast, hit, slow, miss);
}

static LLVMValueRef
scattered_access (struct emitter *e, const struct ir_node *node, LLVMValueRef data)
{
  const uint32_t window = next_window (e, node->access.log2_size, node),
                 count = leading_lanes (integer_of (e, node->arg[1]));
  e->scattered_lanes += count;
  if (count == 0 || e->scattered_lanes > MAX_SCATTERED_LANES || node->access.coherent)
    return transfer (e, node, data, window, 0, false);

  LLVMValueRef addresses = integer_of (e, node->arg[0]);
  LLVMValueRef offsets = BUILD (Sub, pick_lanes (e, addresses, addresses, count, 0, 1),
                                splat_lanes (e, WINDOW_FIELD (e->i64, window, base), count));
  LLVMValueRef farthest = call_intrinsic (e, "llvm.vector.reduce.umax", LLVMTypeOf (offsets), COUNTED (offsets));
  LLVMBasicBlockRef hit = new_block (e), miss = new_block (e), after = new_block (e);
  branch_likely (e, in_window (e, window, farthest), hit, miss);

  LLVMPositionBuilderAtEnd (e->builder, hit);
  LLVMTypeRef type = LLVMVectorType (memory_type (e, node), count);
  LLVMValueRef fast = access_each (e, type, advance (e, WINDOW_FIELD (e->pointer, window, host), offsets),
                                   data ? BUILD (TruncOrBitCast, pick_lanes (e, data, data, count, 0, 1), type) : NULL);
  fast = BUILD (ZExtOrBitCast, padded (e, fast), node_type (e, node));
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, miss);
  LLVMValueRef slow = transfer (e, node, data, window, 0, false);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return data ? NULL : join (e, fast, hit, slow, miss);
}

static LLVMValueRef
atomic (struct emitter *e, const struct ir_node *node, LLVMValueRef data)
{
  LLVMValueRef where = site (e, node, next_window (e, node->access.log2_size, node));
  LLVMValueRef address = integer_of (e, node->arg[0]), kind = constant (e->i32, node->access.atomic);
  LLVMValueRef expected = node->arg[3] ? integer_of (e, node->arg[3]) : data;
  if (!node->vector)
    return BUILD (TruncOrBitCast,
                  CALL_PORT (e->i64, atomic, e->port, where, address, kind, BUILD (ZExtOrBitCast, data, e->i64),
                             BUILD (ZExtOrBitCast, expected, e->i64)),
                  node_type (e, node));
  LLVMValueRef mask = integer_of (e, node->arg[1]);
  CALL_PORT (NULL, atomic_lanes, e->port, where, pass_vector (e, 0, address), mask, kind, pass_vector (e, 1, data),
             pass_vector (e, 2, expected));
  return load (e, node_type (e, node), e->buffers[1], 64);
}

/* GCC makes nearly every atomic update from this one.  */
static LLVMValueRef
compare_swap (struct emitter *e, const struct ir_node *node, LLVMValueRef data)
{
  LLVMValueRef expected = integer_of (e, node->arg[3]);
  LLVMValueRef outcome = LLVMBuildAtomicCmpXchg (e->builder, scalar_pointer (e, node), expected, data,
                                                 LLVMAtomicOrderingSequentiallyConsistent,
                                                 LLVMAtomicOrderingSequentiallyConsistent, false);
  return BUILD (ExtractValue, outcome, 0);
}

static LLVMValueRef
overflow_if (struct emitter *e, const struct ir_node *node)
{
  LLVMValueRef fits = BUILD (Not, as_condition (e, value_of (e, node->arg[0])));
  LLVMBasicBlockRef overflow = new_block (e), after = new_block (e);
  branch_likely (e, fits, after, overflow);
  LLVMPositionBuilderAtEnd (e->builder, overflow);
  CALL_PORT (NULL, overflow, e->port, site (e, node, 0));
  LLVMBuildUnreachable (e->builder);
  LLVMPositionBuilderAtEnd (e->builder, after);
  return NULL;
}

static LLVMValueRef
check_operand (struct emitter *e, ir_ref ref, uint32_t buffer)
{
  if (!ref)
    return constant (e->i64, 0);
  LLVMValueRef value = integer_of (e, ref);
  return e->block->nodes[ref].vector ? BUILD (PtrToInt, pass_vector (e, buffer, value), e->i64)
                                     : BUILD (ZExtOrBitCast, value, e->i64);
}

static LLVMValueRef
check (struct emitter *e, const struct ir_node *node)
{
  LLVMValueRef mask = integer_of (e, node->arg[1]), none = constant (e->i64, 0);
  LLVMBasicBlockRef before = LLVMGetInsertBlock (e->builder), call = new_block (e), after = new_block (e);
  branch_likely (e, BUILD (ICmp, LLVMIntEQ, mask, none), after, call);

  LLVMPositionBuilderAtEnd (e->builder, call);
  const uint32_t mark = e->remembered_count;
  for (size_t k = 0; k < 4; k++)
    if (node->arg[k])
      integer_of (e, node->arg[k]);
  LLVMValueRef where = in_region (e, ir_check_site (node));
  LLVMValueRef address = check_operand (e, node->arg[0], 0), data = check_operand (e, node->arg[2], 1);
  LLVMValueRef shadow = check_operand (e, node->arg[3], 2);
  LLVMValueRef result = node->access.of_lanes
                            ? CALL_PORT (e->i64, check_lanes, e->port, where, address, mask, data, shadow)
                            : CALL_PORT (e->i64, check, e->port, where, address, data, shadow);
  forget_since (e, mark);
  call = LLVMGetInsertBlock (e->builder);
  LLVMBuildBr (e->builder, after);

  LLVMPositionBuilderAtEnd (e->builder, after);
  return join (e, none, before, result, call);
}

LLVMValueRef
emit_effect (struct emitter *e, const struct ir_node *node)
{
  if (node->op == IR_CHECK)
    return check (e, node);
  if (node->op == IR_FENCE)
    return BUILD (Fence, LLVMAtomicOrderingSequentiallyConsistent, false);
  if (node->op == IR_OVERFLOW_IF)
    return overflow_if (e, node);
  if (node->op == IR_CLOCK)
    return CALL_PORT (e->i64, clock, constant (e->i64, node->imm));

  LLVMValueRef data = node->arg[2] ? integer_of (e, node->arg[2]) : NULL;
  if (node->op == IR_ATOMIC && !node->vector && node->access.atomic == IR_ATOMIC_COMPARE_SWAP)
    return compare_swap (e, node, data);
  if (node->op == IR_ATOMIC)
    return atomic (e, node, data);
  uint32_t offset;
  const int32_t span = ir_span_of (e->block, e->shapes, &e->spans, node, &offset);
  if (span >= 0)
    return access_at (e, node, advance (e, e->span_hosts[span], constant (e->i64, offset)), data);
  if (!node->vector)
    return access_at (e, node, scalar_pointer (e, node), data);
  /* The mask must be emitted before the paths part, and before any buffer is filled.  */
  integer_of (e, node->arg[1]);
  const uint32_t lanes = ir_run_lanes (e->block, e->shapes, node);
  return lanes ? run_access (e, node, lanes, data) : scattered_access (e, node, data);
}
