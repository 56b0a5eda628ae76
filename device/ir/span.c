#include "device/ir/span.h"

#include <sys/param.h>

enum
{
  MAX_BYTES = 1 << (IR_WINDOW_SIZES - 1)
};

uint32_t
ir_run_lanes (const struct ir_block *block, const struct ir_shape *shapes, const struct ir_node *access)
{
  if (!access->vector)
    return 1;
  const struct ir_shape shape = shapes[access->arg[0]];
  const uint32_t lanes = ir_lanes_up_to (ir_possible_lanes (block->nodes, access->arg[1]) | 1);
  if (shape.stride != 1 << access->access.log2_size
      || (lanes > shape.lanes && block->nodes[access->arg[1]].op == IR_CONST))
    return 0;
  return MIN (lanes, shape.lanes);
}

/* The span of ACCESS alone; it has no bytes if ACCESS cannot share a check.  */
static struct ir_span
own_span (const struct ir_block *block, const struct ir_shape *shapes, const struct ir_node *access)
{
  struct ir_span span = {
    .root = access->arg[0], .first_access = access - block->nodes, .accesses = 1, .written = access->op == IR_STORE
  };
  /* Lanes that are masked off may lie outside the mapping.  */
  if ((access->op != IR_LOAD && access->op != IR_STORE) || shapes[span.root].late
      || (access->vector && block->nodes[access->arg[1]].op != IR_CONST))
    return span;
  span.bytes = ir_run_lanes (block, shapes, access) << access->access.log2_size;
  for (const struct ir_node *sum; (sum = &block->nodes[span.root])->op == IR_ADD; span.root = sum->arg[0])
    {
      const struct ir_node *term = ir_constant_of (block, sum->arg[1]);
      if (!term || (int64_t)term->imm != (int32_t)term->imm)
        break;
      span.offset += (int64_t)term->imm;
    }
  return span;
}

static bool
absorb (struct ir_span *span, const struct ir_span *other)
{
  const int64_t start = MIN (span->offset, other->offset);
  const int64_t end = MAX (span->offset + span->bytes, other->offset + other->bytes);
  if (span->root != other->root || end - start > MAX_BYTES)
    return false;
  span->offset = start;
  span->bytes = end - start;
  span->written |= other->written;
  span->accesses++;
  return true;
}

void
ir_find_spans (const struct ir_block *block, const struct ir_shape *shapes, struct ir_spans *spans)
{
  uint32_t count = 0;
  for (uint32_t i = 1; i < block->first_put; i++)
    {
      const struct ir_span own = own_span (block, shapes, &block->nodes[i]);
      uint32_t k = 0;
      while (own.bytes && k < count && !absorb (&spans->spans[k], &own))
        k++;
      if (own.bytes && k == count && count < IR_MAX_SPANS)
        spans->spans[count++] = own;
    }
  spans->count = 0;
  for (uint32_t k = 0; k < count; k++)
    if (spans->spans[k].accesses > 1 || block->nodes[spans->spans[k].root].vector)
      spans->spans[spans->count++] = spans->spans[k];
}

int32_t
ir_span_of (const struct ir_block *block, const struct ir_shape *shapes, const struct ir_spans *spans,
            const struct ir_node *access, uint32_t *offset)
{
  const struct ir_span own = own_span (block, shapes, access);
  for (uint32_t k = 0; own.bytes && k < spans->count; k++)
    {
      const struct ir_span *span = &spans->spans[k];
      *offset = own.offset - span->offset;
      if (span->root == own.root && span->written >= own.written && own.offset >= span->offset
          && own.offset + own.bytes <= span->offset + span->bytes)
        return (int32_t)k;
    }
  return -1;
}
