#include "device/ir/build.h"

#include <stdlib.h>
#include <string.h>

void
ir_begin (struct ir_builder *b)
{
  memset (b, 0, offsetof (struct ir_builder, low_half));
  b->nodes[0] = (struct ir_node){ .op = IR_CONST };
  b->count = 1;
}

bool
ir_nearly_full (const struct ir_builder *b)
{
  return b->count + b->reserved > IR_MAX_NODES / 4;
}

static ir_ref
append (struct ir_builder *b, const struct ir_node *node)
{
  if (b->count == IR_MAX_NODES)
    abort (); /* ir_nearly_full rules this out.  */
  b->nodes[b->count] = *node;
  b->low_half[b->count] = 0;
  return b->count++;
}

ir_ref
ir_intern (struct ir_builder *b, struct ir_node node)
{
  if (node.op >= IR_FIRST_EFFECT)
    return append (b, &node);

  uint64_t words[3];
  _Static_assert (sizeof words == sizeof node, "a node is three words");
  memcpy (words, &node, sizeof words);
  uint64_t hash = 0;
  for (size_t i = 0; i < 3; i++)
    hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C (0x9e3779b97f4a7c15);
  for (hash >>= 40;; hash++)
    {
      ir_ref *slot = &b->by_hash[hash % (sizeof b->by_hash / sizeof *b->by_hash)];
      if (!*slot)
        *slot = append (b, &node);
      if (memcmp (&b->nodes[*slot], words, sizeof words) == 0)
        return *slot;
    }
}

ir_ref
ir_splat (struct ir_builder *b, ir_ref value)
{
  const struct ir_node *node = &b->nodes[value];
  if (!value || node->vector)
    return value;
  return ir_intern (
      b, (struct ir_node){ .op = IR_SPLAT, .wide = node->wide, .vector = true, .flag = node->flag, .arg = { value } });
}

ir_ref
ir_const (struct ir_builder *b, bool wide, uint64_t value)
{
  value = wide ? value : (uint32_t)value;
  return ir_intern (b, (struct ir_node){ .op = IR_CONST, .wide = wide, .flag = !wide && value <= 1, .imm = value });
}

ir_ref
ir_code_address (struct ir_builder *b, uint64_t offset)
{
  return ir_intern (b, (struct ir_node){ .op = IR_CODE_ADDRESS, .wide = true, .imm = offset });
}

ir_ref
ir_lane_id (struct ir_builder *b)
{
  return ir_intern (b, (struct ir_node){ .op = IR_LANE_ID, .vector = true });
}

bool
ir_is_const (const struct ir_builder *b, ir_ref value, uint64_t constant)
{
  const struct ir_node *node = &b->nodes[value];
  return value && node->op == IR_CONST && node->imm == (node->wide ? constant : (uint32_t)constant);
}

ir_ref
ir_get_word (struct ir_builder *b, uint32_t word, bool wide)
{
  return ir_intern (b, (struct ir_node){ .op = IR_GET, .wide = wide, .imm = word });
}

ir_ref
ir_get_scalar (struct ir_builder *b, uint32_t reg)
{
  return b->scalar[reg] ?: ir_get_word (b, ir_scalar_word (reg), false);
}

ir_ref
ir_get_vector (struct ir_builder *b, uint32_t reg)
{
  return b->vector[reg] ?: ir_intern (b, (struct ir_node){ .op = IR_GET_VECTOR, .vector = true, .imm = reg });
}

ir_ref
ir_memory (struct ir_builder *b, enum ir_op op, struct ir_access access, ir_ref address, ir_ref mask, ir_ref data,
           ir_ref expected)
{
  /* Lanes that all read one address need only one read.  */
  if (op == IR_LOAD && !b->nodes[address].vector && b->nodes[mask].op == IR_CONST && b->nodes[mask].imm != 0)
    mask = 0;
  if (mask)
    {
      address = ir_splat (b, address);
      data = ir_splat (b, data);
      expected = ir_splat (b, expected);
    }
  return ir_intern (b, (struct ir_node){ .op = op,
                                         .wide = access.log2_size == 3,
                                         .vector = mask != 0,
                                         .arg = { address, mask, data, expected },
                                         .access = access });
}
