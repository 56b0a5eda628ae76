#include "device/interp/interp.h"
#include "device/ir/evaluate.h"
#include "device/ir/guest.h"

#include <stdatomic.h>
#include <string.h>

#define EACH_LANE for (uint32_t lane = 0; lane < IR_LANES; lane++)

/* The checker gives one instruction several loads, and sets them apart by their ATOMIC.  */
IR_INLINE uint64_t
site_of (const struct ir_node *node, uint64_t block_address)
{
  const uint64_t address = block_address + node->access.offset;
  return ir_site (
      node, ir_window_index (node->access.log2_size, node->op != IR_LOAD, address / 8 + node->access.atomic * 61U));
}

IR_INLINE void *
host_address (struct ir_port *port, uint64_t site, uint64_t address)
{
  const struct ir_window *window = &port->windows[ir_site_window (site)];
  const uint64_t offset = address - window->base;
  return (void *)((uintptr_t)(offset < window->limit ? window->host : port->translate (port, site, offset)) + offset);
}

IR_INLINE void
select_lanes (bool wide, void *restrict out, const uint32_t *flags, const void *if_set, const void *if_clear)
{
#define SELECT_LANES(type)                                                                                             \
  EACH_LANE                                                                                                            \
  {                                                                                                                    \
    const type set = ((const type *)if_set)[lane], clear = ((const type *)if_clear)[lane];                             \
    ((type *)out)[lane] = flags[lane] ? set : clear;                                                                   \
  }
  if (wide)
    SELECT_LANES (uint64_t)
  else
    SELECT_LANES (uint32_t)
}

/* Run a node that gives or stores a vector.  */
IR_INLINE void
run_vector (const struct ir_node *node, const union interp_value *values, void *restrict out, uint64_t address,
            struct ir_state *state, struct ir_port *port)
{
  const union interp_value a = values[node->arg[0]], b = values[node->arg[1]], c = values[node->arg[2]];
  uint32_t *narrow = out;
  switch (node->op)
    {
    case IR_SELECT:
      select_lanes (node->wide, out, a.lanes, b.lanes, c.lanes);
      break;
    case IR_GET_VECTOR:
      memcpy (out, state->vector[node->imm], sizeof *state->vector);
      break;
    case IR_PUT_VECTOR:
      memcpy (state->vector[node->imm], a.lanes, sizeof *state->vector);
      break;
    case IR_LANE_ID:
      EACH_LANE narrow[lane] = lane;
      break;
    case IR_SPLAT:
      if (node->wide)
        EACH_LANE ((uint64_t *)out)[lane] = a.scalar;
      else
        EACH_LANE narrow[lane] = a.scalar;
      break;
    case IR_INSERT:
      memcpy (out, a.lanes, sizeof *state->vector);
      narrow[node->imm] = b.scalar;
      break;
    case IR_PERMUTE:
      ir_permute_lanes (node->wide, out, a.lanes, b.lanes);
      break;
    case IR_UNBALLOT:
      EACH_LANE narrow[lane] = (uint32_t)(lane < 32 ? a.scalar : a.scalar >> 32) >> lane % 32 & 1;
      break;
    case IR_LOAD:
    case IR_STORE:
      port->transfer (port, site_of (node, address), a.lanes, b.scalar, node->op == IR_LOAD ? out : c.lanes, 0);
      break;
    case IR_ATOMIC:
      memcpy (out, c.lanes, IR_LANES << node->access.log2_size);
      port->atomic_lanes (port, site_of (node, address), a.lanes, b.scalar, node->access.atomic, out,
                          node->arg[3] ? values[node->arg[3]].lanes : out);
      break;
    default:
      ir_evaluate_lanes (IR_TYPED_OP (node->op, node->wide_operands), out, a.lanes, b.lanes, c.lanes);
      break;
    }
}

IR_INLINE uint64_t
ballot (const uint32_t *flags)
{
  uint32_t halves[2] = { 0 };
  for (uint32_t half = 0; half < 2; half++)
    for (uint32_t lane = 0; lane < 32; lane++)
      halves[half] |= flags[32 * half + lane] << lane;
  return halves[0] | (uint64_t)halves[1] << 32;
}

IR_INLINE uint64_t
run_scalar (const struct ir_node *node, const union interp_value *values, uint64_t address, struct ir_state *state,
            struct ir_port *port)
{
  uint32_t *words = (uint32_t *)state;
#define ARG(index) values[node->arg[index]].scalar
#define UNTYPED(op) IR_TYPED_OP (op, false)
  switch (IR_TYPED_OP (node->op, node->wide_operands))
    {
#define IR_OP(name, operands, result, meaning)                                                                         \
  case IR_TYPED_OP (IR_##name, false):                                                                                 \
    return (IR_TYPE_##result (32))ir_##name##_32 (ARG (0), ARG (1), ARG (2));                                          \
  case IR_TYPED_OP (IR_##name, true):                                                                                  \
    return (IR_TYPE_##result (64))ir_##name##_64 (ARG (0), ARG (1), ARG (2));
#include "device/ir/ops.def"
#undef IR_OP
    case UNTYPED (IR_SELECT):
      return ARG (0) ? ARG (1) : ARG (2);
    case UNTYPED (IR_CONST):
      return node->imm;
    case UNTYPED (IR_CODE_ADDRESS):
      return address + node->imm;
    case UNTYPED (IR_GET):
      return words[node->imm] | (node->wide ? (uint64_t)words[ir_upper_word (node->imm)] << 32 : 0);
    case UNTYPED (IR_PUT):
      if (node->wide)
        words[ir_upper_word (node->imm)] = ARG (0) >> 32;
      return words[node->imm] = ARG (0);
    case UNTYPED (IR_EXTRACT):
      return node->wide ? ((const uint64_t *)values[node->arg[0]].lanes)[node->imm]
                        : ((const uint32_t *)values[node->arg[0]].lanes)[node->imm];
    case UNTYPED (IR_BALLOT):
      return ballot (values[node->arg[0]].lanes);
    case UNTYPED (IR_LOAD):
      return guest_load (host_address (port, site_of (node, address), ARG (0)), node->access.log2_size);
    case UNTYPED (IR_STORE):
      guest_store (host_address (port, site_of (node, address), ARG (0)), node->access.log2_size, ARG (2));
      return 0;
    case UNTYPED (IR_ATOMIC):
      return port->atomic (port, site_of (node, address), ARG (0), node->access.atomic, ARG (2), ARG (3));
    case UNTYPED (IR_CHECK):
      if (!ARG (1))
        return 0;
      if (!node->access.of_lanes)
        return port->check (port, ir_check_site (node), ARG (0), ARG (2), ARG (3));
      return port->check_lanes (port, ir_check_site (node), values[node->arg[0]].lanes, ARG (1),
                                values[node->arg[2]].lanes, ARG (3));
    case UNTYPED (IR_FENCE):
      guest_fence ();
      return 0;
    case UNTYPED (IR_OVERFLOW_IF):
      if (ARG (0))
        port->overflow (port, ir_site (node, 0));
      return 0;
    case UNTYPED (IR_CLOCK):
      return port->clock (node->imm);
    default:
      __builtin_unreachable ();
    }
}

IR_VECTORISED static void
run_nodes (const struct ir_block *block, uint64_t address, struct ir_state *state, struct ir_port *port,
           struct interp_scratch *scratch)
{
  union interp_value *values = scratch->values;
  uint64_t (*free_lanes)[IR_LANES] = scratch->lanes;
  const uint32_t count = block->node_count;
  for (uint32_t i = 1; i < count; i++)
    {
      const struct ir_node *node = &block->nodes[i];
      if (node->vector)
        {
          values[i].lanes = free_lanes++;
          run_vector (node, values, values[i].lanes, address, state, port);
        }
      else
        values[i].scalar = run_scalar (node, values, address, state, port);
    }
}

uint64_t
interp_run (const struct ir_block *block, uint64_t address, struct ir_state *state, struct ir_port *port,
            struct interp_scratch *scratch)
{
  scratch->values[0].scalar = 0;
  port->code_address = address;
  run_nodes (block, address, state, port, scratch);

  if (block->linkage == IR_CALL)
    {
      const uint32_t depth = port->call_depth++;
      port->calls[depth < IR_MAX_CALLS ? depth : IR_MAX_CALLS] = address + block->code_size;
    }
  else if (block->linkage == IR_RETURN)
    port->call_depth -= port->call_depth > 0;

  const uint64_t value = scratch->values[block->value].scalar;
  const uint64_t next = block->exit == IR_INDIRECT ? value : (address + block->target[value]) & IR_LOCATION_MASK;
  return next | (uint64_t)block->event << IR_EVENT_SHIFT;
}
