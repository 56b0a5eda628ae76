/* facts.c - Follow constants, and addresses of the stack and of code, through halves, cells and blocks.  */
#include "device/jit/nest/rewriter.h"

#include <sys/param.h>

enum
{
  MAX_FRAME_OFFSET = 1 << 20
};

void
frame_entry_facts (struct facts *facts)
{
  *facts = (struct facts){ .cells = {

                               [IR_VECTOR_REGISTERS + IR_STACK_POINTER] = { FACT_FRAME_LOW, 0 },
                               [IR_VECTOR_REGISTERS + IR_STACK_POINTER + 1] = { FACT_FRAME_HIGH, 0 },
                           } };
}

static bool
is_get (const struct ir_node *node, uint32_t cell)
{
  return node->op == IR_GET && node->imm == ir_word_of_cell (cell);
}

static int64_t
signed_constant (const struct ir_node *node)
{
  return node->wide ? (int64_t)node->imm : (int32_t)node->imm;
}

static bool
is_near (int64_t offset)
{
  return offset > -MAX_FRAME_OFFSET && offset < MAX_FRAME_OFFSET;
}

bool
facts_frame_offset (const struct rewriter *r, ir_ref ref, int32_t *offset)
{
  const struct ir_node *nodes = r->b->nodes, *node = &nodes[ref];
  const bool sum = node->op == IR_ADD && nodes[node->arg[1]].op == IR_CONST;
  const int64_t term = sum ? signed_constant (&nodes[node->arg[1]]) : 0;
  *offset = (int32_t)term;
  return is_get (sum ? &nodes[node->arg[0]] : node, FRAME_POINTER_CELL) && is_near (term);
}

void
facts_rely_on (struct rewriter *r, int32_t offset, int32_t bytes)
{
  r->frame->start = MIN (r->frame->start, offset);
  r->frame->end = MAX (r->frame->end, offset + bytes);
}

static ir_ref
frame_address (struct rewriter *r, bool wide, int64_t offset)
{
  return ir_op_imm (r->b, IR_ADD, ir_get_word (r->b, ir_word_of_cell (FRAME_POINTER_CELL), wide), offset);
}

static ir_ref
frame_high_half (struct rewriter *r)
{
  return ir_get_word (r->b, ir_word_of_cell (FRAME_POINTER_CELL + 1), false);
}

static ir_ref
fold_frame (struct rewriter *r, enum ir_op op, ir_ref x, ir_ref y)
{
  const struct ir_node *second = &r->b->nodes[y];
  int32_t offset;
  if (!facts_frame_offset (r, x, &offset))
    return 0;
  if ((op == IR_ADD || op == IR_SUB) && second->op == IR_CONST && is_near (signed_constant (second)))
    return frame_address (r, second->wide, offset + (op == IR_ADD ? 1 : -1) * signed_constant (second));
  if (op != IR_HI && !(op == IR_PACK && is_get (second, FRAME_POINTER_CELL + 1)))
    return 0;
  facts_rely_on (r, offset, 1);
  return op == IR_HI ? frame_high_half (r) : frame_address (r, true, offset);
}

/* An indirect jump makes a location of an address.  */
static ir_ref
fold_location (struct rewriter *r, enum ir_op op, ir_ref x, ir_ref y)
{
  const struct ir_node *address = &r->b->nodes[x], *second = &r->b->nodes[y];
  if (address->op != IR_CODE_ADDRESS || address->imm & IR_VARIANT_MASK || !y || second->op != IR_CONST)
    return 0;
  if (op == IR_AND && second->imm == ir_location_address (IR_LOCATION_MASK))
    return x;
  return op == IR_OR && second->imm <= IR_VARIANT_MASK ? ir_code_address (r->b, address->imm + second->imm) : 0;
}

ir_ref
facts_op (struct rewriter *r, enum ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
  return fold_frame (r, op, x, y)
             ?: (op == IR_ADD ? fold_frame (r, op, y, x) : 0) ?: fold_location (r, op, x, y) ?: ir_op3 (r->b, op, x, y, z);
}

ir_ref
facts_read (struct rewriter *r, uint32_t cell)
{
  const struct fact fact = r->facts->cells[cell];
  switch (fact.kind)
    {
    case FACT_CONSTANT:
      return ir_u32 (r->b, fact.value);
    case FACT_FRAME_LOW:
      return frame_address (r, false, fact.value);
    case FACT_FRAME_HIGH:
      return frame_high_half (r);
    case FACT_CODE_LOW:
    case FACT_CODE_HIGH:
      return ir_op1 (r->b, fact.kind == FACT_CODE_LOW ? IR_LO : IR_HI, ir_code_address (r->b, fact.value - r->offset));
    default:
      return ir_get_word (r->b, ir_word_of_cell (cell), false);
    }
}

struct fact
facts_about (const struct rewriter *r, ir_ref ref)
{
  const struct ir_node *node = &r->b->nodes[ref], *whole = &r->b->nodes[node->arg[0]];
  const int64_t code_offset = (int64_t)(whole->imm + r->offset);
  int32_t offset;
  if (node->op == IR_CONST)
    return (struct fact){ FACT_CONSTANT, (int32_t)node->imm };
  if (facts_frame_offset (r, ref, &offset))
    return (struct fact){ FACT_FRAME_LOW, offset };
  if (is_get (node, FRAME_POINTER_CELL + 1))
    return (struct fact){ FACT_FRAME_HIGH, 0 };
  if ((node->op == IR_LO || node->op == IR_HI) && whole->op == IR_CODE_ADDRESS && code_offset == (int32_t)code_offset)
    return (struct fact){ node->op == IR_LO ? FACT_CODE_LOW : FACT_CODE_HIGH, (int32_t)code_offset };
  return (struct fact){ FACT_NONE, 0 };
}
