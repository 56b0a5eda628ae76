#include "device/check/instrument.h"
#include "device/check/propagate.h"

#include "common/check.h"
#include "device/execute/checker.h"
#include "device/ir/shape.h"

enum
{
  MOST_NODES_FOR_ONE = 128
};

static ir_ref
widen (struct pass *p, ir_ref value)
{
  return p->b->nodes[value].wide ? value : ir_zero_extend (p->b, value);
}

/* Call the port about the access NODE, unless WHEN is 0.  */
static ir_ref
probe (struct pass *p, enum probe kind, const struct ir_node *node, ir_ref when, ir_ref data, ir_ref shadow)
{
  if (ir_is_const (p->b, when, 0))
    return ir_u64 (p->b, 0);
  struct ir_node check = { .op = IR_CHECK, .wide = true, .access = node->access };
  check.access.atomic = kind;
  check.arg[0] = kind == PROBE_BRANCH || kind == PROBE_ADDRESS ? 0 : p->value[node->arg[0]];
  check.access.of_lanes = p->b->nodes[check.arg[0]].vector;
  check.arg[1] = widen (p, when);
  check.arg[2] = data;
  check.arg[3] = shadow ? widen (p, shadow) : 0;
  return ir_intern (p->b, check);
}

static ir_ref
among_active (struct pass *p, const struct ir_node *node, ir_ref lanes)
{
  return node->vector ? OP (AND, lanes, p->value[node->arg[1]]) : lanes;
}

/* ADDRESS plus BIAS.  A constant term stays outermost, so that neighbouring accesses still share a window check.  */
static ir_ref
biased (struct pass *p, ir_ref address, uint64_t bias)
{
  uint64_t offset = 0;
  for (const struct ir_node *term;
       p->block->nodes[address].op == IR_ADD && (term = ir_constant_of (p->block, p->block->nodes[address].arg[1]));
       address = p->block->nodes[address].arg[0])
    offset += term->imm;
  return IMM (ADD, IMM (ADD, p->value[address], bias), offset);
}

/* Not zero if, or in the lanes where, memory has a shadow.  Reading that also checks the bounds.  */
static ir_ref
marked (struct pass *p, const struct ir_node *node, uint64_t bias)
{
  const struct ir_access access
      = { .offset = node->access.offset, .log2_size = node->access.log2_size, .atomic = bias / CHECK_READ_SHADOW };
  const ir_ref marks = ir_memory (p->b, IR_LOAD, access, biased (p, node->arg[0], bias), p->value[node->arg[1]], 0, 0);
  return node->vector ? among_active (p, node, ir_ballot (p->b, any (p, marks))) : marks;
}

/* Whether REF merely moves what this block has loaded.  */
static bool
is_copy (const struct ir_block *block, ir_ref ref)
{
  for (;;)
    {
      const struct ir_node *node = &block->nodes[ref];
      if (node->op == IR_SELECT && node->vector)
        ref = node->arg[1];
      else if (node->op == IR_LO || node->op == IR_HI || node->op == IR_PACK || node->op == IR_EXTRACT)
        ref = node->arg[0];
      else
        return node->op == IR_LOAD;
    }
}

static void
check_address (struct pass *p, const struct ir_node *node)
{
  const ir_ref doubt = among_active (p, node, p->shadow[node->arg[0]]);
  if (doubt != p->last_address_shadow)
    probe (p, PROBE_ADDRESS, node, doubt, 0, node->vector ? doubt : 0);
  p->last_address_shadow = doubt;
  if (node->vector && node->op != IR_LOAD)
    probe (p, PROBE_BRANCH, node, p->shadow[node->arg[1]], 0, p->shadow[node->arg[1]]);
}

static void
check_races (struct pass *p, const struct ir_node *node)
{
  const enum probe kind = node->op == IR_ATOMIC   ? PROBE_UPDATE
                          : node->access.coherent ? node->op == IR_LOAD ? PROBE_ACQUIRE : PROBE_RELEASE
                          : node->op == IR_LOAD   ? PROBE_READ
                                                  : PROBE_WRITE;
  const ir_ref when = kind == PROBE_READ || kind == PROBE_WRITE ? marked (p, node, CHECK_RACE_SHADOW)
                      : node->vector                            ? p->value[node->arg[1]]
                                                                : ir_u64 (p->b, 1);
  probe (p, kind, node, when, kind == PROBE_WRITE ? p->value[node->arg[2]] : 0, 0);
}

/* Returns the shadow of what NODE loads.  */
static ir_ref
check_access (struct pass *p, const struct ir_node *node)
{
  check_address (p, node);
  const ir_ref marks = marked (p, node, node->op == IR_LOAD ? CHECK_READ_SHADOW : CHECK_WRITE_SHADOW);
  ir_ref loaded = no_shadow (p, node);
  if (p->checks & (GCN_CHECK_UNINIT | GCN_CHECK_STALE))
    {
      if (node->op != IR_STORE)
        loaded = probe (p, PROBE_LOAD, node, marks, 0, 0);
      if (node->op != IR_STORE && !node->vector && !node->wide)
        loaded = ir_op1 (p->b, IR_LO, loaded);
      ir_ref stored = node->op == IR_LOAD ? 0 : among_active (p, node, p->shadow[node->arg[2]]);
      if (node->op == IR_ATOMIC && node->access.atomic > IR_ATOMIC_COMPARE_SWAP)
        stored = OP (OR, stored, loaded);
      if (stored)
        probe (p, node->op == IR_STORE && is_copy (p->block, node->arg[2]) ? PROBE_COPY : PROBE_STORE, node,
               OP (OR, widen (p, marks), widen (p, stored)), 0, stored);
    }
  /* Those that synchronise may also be waiting.  */
  if (p->checks & GCN_CHECK_RACES || node->op == IR_ATOMIC || node->access.coherent)
    check_races (p, node);
  return loaded;
}

static void
copy_node (struct pass *p, ir_ref ref)
{
  struct ir_node node = p->block->nodes[ref];
  for (size_t k = 0; k < 4; k++)
    node.arg[k] = p->value[node.arg[k]];
  p->value[ref] = ir_intern (p->b, node);
}

static bool
has_room (const struct pass *p, uint32_t nodes)
{
  return p->b->count + nodes < IR_MAX_NODES;
}

static bool
instrument_nodes (struct pass *p)
{
  const struct ir_block *block = p->block;
  const bool tracking = p->checks & GCN_CHECK_UNINIT;
  for (ir_ref i = 1; i < block->node_count; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      if (!has_room (p, MOST_NODES_FOR_ONE))
        return false;
      if (i >= block->first_put)
        {
          if (tracking)
            propagate_put (p, node);
          continue;
        }
      const bool accesses = node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ATOMIC;
      const ir_ref loaded = accesses ? check_access (p, node) : 0;
      p->shadow[i] = !tracking ? no_shadow (p, node) : accesses ? loaded : propagate (p, node);
      copy_node (p, i);
    }
  if (block->exit != IR_JUMP)
    probe (p, PROBE_BRANCH, &(struct ir_node){ .access.offset = block->code_size - 4 }, p->shadow[block->value], 0, 0);
  return true;
}

struct ir_block *
instrument_block (struct ir_builder *b, const struct ir_block *block, unsigned checks)
{
  struct pass pass = { .b = b, .block = block, .checks = checks }, *p = &pass;
  ir_begin (b);
  if (block->node_count > sizeof p->value / sizeof *p->value || !instrument_nodes (p)
      || !has_room (p, SLOTS + block->node_count - block->first_put))
    return NULL;

  const uint32_t first_put = b->count;
  for (ir_ref i = block->first_put; i < block->node_count; i++)
    copy_node (p, i);
  propagate_finish (p);
  const uint32_t puts = b->count - first_put;

  struct ir_block exit = *block;
  exit.value = p->value[block->value];
  struct ir_block *result = ir_finish (b, &exit);
  if (result)
    result->first_put = result->node_count - puts;
  return result;
}
