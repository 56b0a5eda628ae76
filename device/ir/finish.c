/* finish.c - End a block: write its registers back and drop its dead nodes.  */
#include "device/ir/build.h"

#include <stdlib.h>
#include <string.h>

static void
put (struct ir_builder *b, enum ir_op op, uint32_t where, ir_ref value)
{
  const struct ir_node *node = &b->nodes[value];
  /* A lane that gets its old value back may lie in a vector that has just been replaced.  */
  const bool whole_register = op == IR_PUT_VECTOR || where >= IR_FIRST_SCALAR_WORD;
  const bool unchanged = node->op == (op == IR_PUT ? IR_GET : IR_GET_VECTOR) && node->imm == where;
  if (value && !(whole_register && unchanged))
    ir_intern (
        b, (struct ir_node){ .op = op, .wide = node->wide, .vector = node->vector, .arg = { value }, .imm = where });
}

static ir_ref
without_inserts (const struct ir_builder *b, ir_ref vector)
{
  while (b->nodes[vector].op == IR_INSERT)
    vector = b->nodes[vector].arg[0];
  return vector;
}

/* The scalar last inserted in LANE of VECTOR, if any.  */
static ir_ref
inserted (const struct ir_builder *b, ir_ref vector, uint32_t lane)
{
  for (const struct ir_node *node = &b->nodes[vector]; node->op == IR_INSERT; node = &b->nodes[node->arg[0]])
    if (node->imm == lane)
      return node->arg[1];
  return 0;
}

/* A pair that holds the halves of one value gets that value in its even cell.  */
static void
collect_cells (struct ir_builder *b, ir_ref cells[IR_CELLS])
{
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    cells[cell] = cell < IR_VECTOR_REGISTERS ? inserted (b, b->vector[cell], 0) : b->scalar[cell - IR_VECTOR_REGISTERS];
  for (ir_ref *pair = cells; pair < cells + IR_CELLS; pair += 2)
    {
      const ir_ref whole = pair[0] && pair[1] ? ir_op2 (b, IR_PACK, pair[0], pair[1]) : 0;
      if (whole && b->nodes[whole].op != IR_PACK)
        {
          pair[0] = whole;
          pair[1] = 0;
        }
    }
}

/* Returns the first PUT.  */
static uint32_t
put_registers (struct ir_builder *b)
{
  ir_ref cells[IR_CELLS];
  collect_cells (b, cells);
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    b->vector[reg] = ir_splat (b, b->vector[reg]);

  const uint32_t first = b->count;
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    put (b, IR_PUT_VECTOR, reg, without_inserts (b, b->vector[reg]));
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    for (uint32_t lane = 1; b->nodes[b->vector[reg]].op == IR_INSERT && lane < IR_LANES; lane++)
      put (b, IR_PUT, reg * IR_LANES + lane, inserted (b, b->vector[reg], lane));
  for (uint32_t cell = 0; cell < IR_CELLS; cell++)
    put (b, IR_PUT, ir_word_of_cell (cell), cells[cell]);
  return first;
}

struct ir_block *
ir_finish (struct ir_builder *b, const struct ir_block *exit)
{
  const uint32_t first_put = put_registers (b);

  /* Holds first whether a node is live, then its new index.  */
  ir_ref *kept = memset (b->low_half, 0, b->count * sizeof *kept);
  kept[0] = kept[exit->value] = true;
  uint32_t live = 0;
  for (uint32_t i = b->count; i-- > 0;)
    if (kept[i] || b->nodes[i].op >= IR_FIRST_EFFECT)
      {
        kept[i] = true;
        live++;
        for (size_t k = 0; k < 4; k++)
          kept[b->nodes[i].arg[k]] = true;
      }

  struct ir_block *block = malloc (sizeof *block + live * sizeof *block->nodes);
  if (!block)
    return NULL;
  *block = *exit;
  block->node_count = 0;
  for (uint32_t i = 0; i < b->count; i++)
    if (kept[i])
      {
        kept[i] = block->node_count++;
        struct ir_node *node = &block->nodes[kept[i]];
        *node = b->nodes[i];
        for (size_t k = 0; k < 4; k++)
          node->arg[k] = kept[node->arg[k]];
      }
  block->first_put = live - (b->count - first_put);
  block->value = kept[exit->value];
  return block;
}
