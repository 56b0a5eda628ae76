#include "device/ir/shape.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum
{
  /* Keeps 64 lanes well inside 32 bits.  */
  MAX_STRIDE = 1 << 24
};

static const struct ir_shape varying;

static struct ir_shape
affine (uint32_t lanes, int64_t stride, bool from_zero, bool guarded)
{
  if (lanes == 0 || stride <= -MAX_STRIDE || stride >= MAX_STRIDE)
    return varying;
  return (struct ir_shape){ .stride = (int32_t)stride, .lanes = lanes, .from_zero = from_zero, .guarded = guarded };
}

struct ir_shape
ir_shape_of_lanes (const uint32_t lanes[IR_LANES])
{
  const uint32_t stride = lanes[1] - lanes[0];
  uint32_t count = 2;
  while (count < IR_LANES && lanes[count] == lanes[0] + count * stride)
    count++;
  /* Any two lanes are affine.  */
  if (count < 4 && lanes[0] != 0)
    return varying;
  return affine (1U << (31 - __builtin_clz (count)), (int32_t)stride, lanes[0] == 0, false);
}

struct ir_shape
ir_shape_meet (struct ir_shape a, struct ir_shape b)
{
  return a.stride == b.stride ? affine (MIN (a.lanes, b.lanes), a.stride, a.from_zero && b.from_zero, false) : varying;
}

const struct ir_node *
ir_constant_of (const struct ir_block *block, ir_ref ref)
{
  const struct ir_node *node = &block->nodes[block->nodes[ref].op == IR_SPLAT ? block->nodes[ref].arg[0] : ref];
  return node->op == IR_CONST ? node : NULL;
}

bool
ir_is_sign_extension (const struct ir_block *block, const struct ir_node *node)
{
  const struct ir_node *high = &block->nodes[node->arg[1]], *count = ir_constant_of (block, high->arg[1]);
  return high->op == IR_SAR && high->arg[0] == node->arg[0] && count && count->imm == 31;
}

static struct ir_shape
scaled (struct ir_shape shape, const struct ir_node *node, const struct ir_node *constant)
{
  if (!constant)
    return varying;
  const int64_t factor = node->op == IR_SHL ? (int64_t)(UINT64_C (1) << constant->imm % (node->wide ? 64 : 32))
                         : node->wide       ? (int64_t)constant->imm
                                            : (int32_t)constant->imm;
  return factor == (int32_t)factor ? affine (shape.lanes, shape.stride * factor, shape.from_zero, shape.guarded)
                                   : varying;
}

bool
ir_shape_needs_check (const struct ir_node *node, const struct ir_shape *shapes)
{
  const struct ir_shape a = shapes[node->arg[0]], b = shapes[node->arg[1]];
  if (node->op == IR_PACK)
    return a.stride < 0 || (a.stride > 0 && !a.from_zero);
  return (node->op == IR_HI || node->op == IR_CARRY) && (a.stride != 0 || b.stride != 0);
}

static struct ir_shape
node_shape (const struct ir_block *block, const struct ir_node *node, const struct ir_shape *shapes, bool late)
{
  const struct ir_shape a = shapes[node->arg[0]], b = shapes[node->arg[1]];
  const bool guarded = a.guarded || b.guarded, from_zero = a.from_zero && b.from_zero;
  const uint32_t lanes = node->arg[1] ? MIN (a.lanes, b.lanes) : a.lanes;
  uint64_t mask;
  if (node->op == IR_LANE_ID)
    return affine (IR_LANES, 1, true, false);
  if (node->op == IR_SPLAT)
    return affine (IR_LANES, 0, block->nodes[node->arg[0]].op == IR_CONST && block->nodes[node->arg[0]].imm == 0,
                   false);
  if (ir_is_merge (block->nodes, node, &mask))
    return affine (MIN (b.lanes, __builtin_ctzll (~mask)), b.stride, b.from_zero, b.guarded);
  if (node->op >= IR_LANEWISE_OPS || !a.lanes)
    return varying;
  if (lanes && a.stride == 0 && b.stride == 0 && !node->arg[2])
    return affine (lanes, 0, false, guarded);

  switch (node->op)
    {
    case IR_ADD:
      return affine (lanes, (int64_t)a.stride + b.stride, from_zero, guarded);
    case IR_SUB:
      return affine (lanes, (int64_t)a.stride - b.stride, from_zero, guarded);
    case IR_MUL:
    case IR_SHL:
      return scaled (a, node, ir_constant_of (block, node->arg[1]));
    case IR_LO:
      return a;
    case IR_HI:
    case IR_CARRY:
      return late ? varying : affine (lanes, 0, false, false);
    case IR_PACK:
      if (!ir_is_sign_extension (block, node) && b.stride != 0)
        return varying;
      return affine (ir_is_sign_extension (block, node) ? a.lanes : lanes, a.stride, from_zero,
                     guarded || (a.late && ir_shape_needs_check (node, shapes)));
    default:
      return varying;
    }
}

void
ir_block_shapes (const struct ir_block *block, const ir_register_shapes registers, struct ir_shape *shapes)
{
  shapes[0] = varying;
  for (uint32_t i = 1; i < block->node_count; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      bool late = node->op >= IR_FIRST_EFFECT;
      for (size_t k = 0; k < 4; k++)
        late |= shapes[node->arg[k]].late;
      shapes[i] = node->op == IR_GET_VECTOR ? registers[node->imm]
                  : node->vector            ? node_shape (block, node, shapes, late)
                                            : varying;
      shapes[i].late = late;
    }
}

static void
shapes_after (const struct ir_block *block, const ir_register_shapes before, ir_register_shapes after)
{
  struct ir_shape shapes[IR_MAX_NODES];
  ir_block_shapes (block, before, shapes);
  memcpy (after, before, sizeof (ir_register_shapes));
  for (const struct ir_node *put = &block->nodes[block->first_put]; put < &block->nodes[block->node_count]; put++)
    if (put->op == IR_PUT_VECTOR)
      after[put->imm] = shapes[put->arg[0]].guarded ? varying : shapes[put->arg[0]];
    else if (put->imm < IR_FIRST_SCALAR_WORD)
      after[put->imm / IR_LANES] = after[put->imm / IR_LANES + put->wide] = varying;
}

/* Returns whether KNOWN changed.  */
static bool
meet_registers (ir_register_shapes known, const ir_register_shapes arriving, bool first)
{
  bool changed = first;
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    {
      const struct ir_shape met = first ? arriving[reg] : ir_shape_meet (known[reg], arriving[reg]);
      changed = changed || met.lanes != known[reg].lanes || met.from_zero != known[reg].from_zero;
      known[reg] = met;
    }
  return changed;
}

void
ir_region_shapes (const struct ir_region *region, ir_register_shapes *at_step)
{
  bool reached[region->step_count], stale[region->step_count];
  for (uint32_t step = 0; step < region->step_count; step++)
    reached[step] = stale[step] = step == 0;
  memcpy (at_step[0], region->assumed, sizeof region->assumed);

  for (uint32_t step = 0; step < region->step_count;)
    {
      uint32_t resume = step + 1;
      ir_register_shapes after;
      if (stale[step])
        {
          stale[step] = false;
          shapes_after (ir_step_block (region, step), at_step[step], after);
          for (size_t k = 0; k < 2; k++)
            {
              const int32_t next = ir_step_next (region, step, k);
              if (next == IR_LEAVE || !meet_registers (at_step[next], after, !reached[next]))
                continue;
              reached[next] = stale[next] = true;
              resume = (uint32_t)next < resume ? (uint32_t)next : resume;
            }
        }
      step = resume;
    }
}

typedef bool register_set[IR_VECTOR_REGISTERS];

/* Turn NEEDED from the registers that addresses depend on after BLOCK into those before it.  */
static void
needed_before (const struct ir_block *block, register_set needed)
{
  bool feeds_address[block->node_count];
  memset (feeds_address, 0, sizeof feeds_address);
  for (uint32_t i = block->node_count; i-- > 0;)
    {
      const struct ir_node *node = &block->nodes[i];
      if (node->op == IR_PUT_VECTOR || (node->op == IR_PUT && node->imm < IR_FIRST_SCALAR_WORD))
        {
          bool *reg = &needed[node->op == IR_PUT ? node->imm / IR_LANES : node->imm];
          feeds_address[node->arg[0]] |= *reg && node->vector;
          reg[0] = reg[node->wide] = false;
        }
      else if (node->op == IR_LOAD || node->op == IR_STORE)
        feeds_address[node->arg[0]] |= node->vector;
      else if (node->op == IR_GET_VECTOR)
        needed[node->imm] |= feeds_address[i];
      else if (node->op <= IR_SELECT && feeds_address[i])
        feeds_address[node->arg[0]] = feeds_address[node->arg[1]] = true;
    }
}

void
ir_keep_address_shapes (struct ir_region *region)
{
  register_set *needed = calloc (region->step_count, sizeof *needed);
  for (bool changed = needed; changed;)
    {
      changed = false;
      for (uint32_t step = region->step_count; step-- > 0;)
        {
          register_set set = { 0 };
          for (size_t k = 0; k < 2; k++)
            for (uint32_t reg = 0; ir_step_next (region, step, k) != IR_LEAVE && reg < IR_VECTOR_REGISTERS; reg++)
              set[reg] |= needed[region->steps[step].next[k]][reg];
          needed_before (ir_step_block (region, step), set);
          changed |= memcmp (set, needed[step], sizeof set) != 0;
          memcpy (needed[step], set, sizeof set);
        }
    }
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    if (!needed || !needed[0][reg])
      region->assumed[reg] = varying;
  free (needed);
}
