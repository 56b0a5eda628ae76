#include "device/lift/lifter.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum
{
  MAX_SIZE = 4 * GCN_MAX_WORDS,
  GCC_STACK_POINTER = 16
};

/* Parallel to gcn_opcodes.  */
static const struct
{
  alu_emitter *alu;
  special_emitter *special;
  uint32_t parameter;
} meanings[] = {
#define ALU(name, encoding, gfx8, gfx9, gfx10, gfx11, emitter, parameter, ...) { emit_##emitter, NULL, parameter },
#define SPECIAL(name, encoding, gfx8, gfx9, gfx10, gfx11, emitter, parameter) { NULL, emit_##emitter, parameter },
#include "device/isa/alu.def"
#include "device/isa/special.def"
};

static const uint64_t exec_of_variant[] = { [LIFT_EXEC_FIRST_LANE] = 1, [LIFT_EXEC_ALL_LANES] = UINT64_MAX };

static struct gcn_instruction
decode (const struct gcn_arch *arch, const uint8_t *code, uint64_t size, uint32_t words[GCN_MAX_WORDS])
{
  memset (words, 0, MAX_SIZE);
  memcpy (words, code, size < MAX_SIZE ? size : MAX_SIZE);
  struct gcn_instruction in = gcn_decode (arch, words);
  if (in.size > size)
    in.opcode = NULL;
  return in;
}

void
lift_describe_illegal (const struct gcn_arch *arch, const uint8_t *code, uint64_t size, char *text, size_t text_size)
{
  uint32_t words[GCN_MAX_WORDS];
  const struct gcn_instruction in = decode (arch, code, size, words);
  if (in.opcode)
    snprintf (text, text_size, "%s with an unsupported operand or modifier (%08" PRIx32 " %08" PRIx32 ")",
              in.opcode->name, words[0], words[1]);
  else
    snprintf (text, text_size, "unknown or unsupported %s instruction %08" PRIx32, arch->name, words[0]);
}

uint32_t
lift_count_instructions (const struct gcn_arch *arch, const uint8_t *code, uint64_t size)
{
  uint32_t count = 0, words[GCN_MAX_WORDS];
  for (uint64_t offset = 0; offset < size;)
    {
      const struct gcn_instruction in = decode (arch, code + offset, size - offset, words);
      if (!in.opcode)
        break;
      count += meanings[in.opcode - gcn_opcodes].special != emit_nothing;
      offset += in.size;
    }
  return count;
}

static void
lift_instruction (struct lifter *l)
{
  l->rejected = !l->in.opcode || l->in.unsupported;
  if (l->rejected)
    return;
  const size_t row = l->in.opcode - gcn_opcodes;
  l->parameter = meanings[row].parameter;
  l->active = lift_read (l, GCN_EXEC, GCN_U64);
  l->first_lane_only = ir_is_const (l->b, l->active, 1);
  if (meanings[row].alu)
    lift_alu (l, meanings[row].alu);
  else
    meanings[row].special (l);
}

/* The offset of the first instruction after the one at CODE that a later branch goes back to, or 0.  A block that ran
   on into a loop would hide where the loop is entered.  A constant may pass for a branch, at no harm.  */
static uint32_t
first_loop_head (const struct gcn_arch *arch, const uint8_t *code, uint64_t size)
{
  enum
  {
    LONGEST_LOOP = 1 << 14,
    BACKWARD_SOPP_MASK = 0xff808000,
    BACKWARD_SOPP = 0xbf808000
  };
  int64_t first = LONGEST_LOOP;
  for (uint32_t offset = 0, word; offset + sizeof word <= MIN (size, LONGEST_LOOP); offset += sizeof word)
    {
      memcpy (&word, code + offset, sizeof word);
      const int64_t target = offset + sizeof word + 4 * (int64_t)(int16_t)word;
      if ((word & BACKWARD_SOPP_MASK) != BACKWARD_SOPP || target <= 0 || target >= first)
        continue;
      const struct gcn_opcode *opcode = gcn_decode (arch, (const uint32_t[GCN_MAX_WORDS]){ word }).opcode;
      special_emitter *meaning = opcode ? meanings[opcode - gcn_opcodes].special : NULL;
      if (meaning == emit_jump || meaning == emit_branch_if || meaning == emit_branch_unless)
        first = target;
    }
  return first % LONGEST_LOOP;
}

/* Returns the size of the code lifted; if an instruction was rejected, of the code before it.  */
static uint32_t
lift_instructions (struct lifter *l, const struct gcn_arch *arch, enum lift_variant variant, const uint8_t *code,
                   uint64_t size)
{
  ir_begin (l->b);
  l->lane_stacks = variant == LIFT_LANE_STACKS;
  if (variant != LIFT_EXEC_ANY && !l->lane_stacks)
    lift_write (l, GCN_EXEC, ir_u64 (l->b, exec_of_variant[variant]));
  const uint32_t loop_head = first_loop_head (arch, code, size);
  for (l->offset = 0; !l->ended && l->offset < size && !ir_nearly_full (l->b); l->offset += l->in.size)
    {
      uint32_t words[GCN_MAX_WORDS];
      l->in = decode (arch, code + l->offset, size - l->offset, words);
      l->exit.target[0] = l->offset + l->in.size;
      lift_instruction (l);
      if (l->rejected)
        break;
      l->ended |= l->offset + l->in.size == loop_head;
    }
  return l->offset;
}

/* From GCC 13 on, the stacks of all waves are one block of ordinary memory, so no access shows an overflow.  */
static void
check_stack_pointer (struct lifter *l)
{
  struct ir_builder *b = l->b;
  const ir_ref written = b->scalar[GCC_STACK_POINTER];
  if (!written || l->lane_stacks || b->nodes[written].op == IR_SUB)
    return;
  const ir_ref limit = ir_get_word (b, ir_scalar_word (LIFT_STACK_LIMIT), true);
  const ir_ref excess = ir_op2 (b, IR_SUB, lift_read (l, GCC_STACK_POINTER, GCN_U64), limit);
  const ir_ref overflowed = ir_op2 (b, IR_LT_U, excess, ir_zero_extend (b, ir_get_scalar (b, LIFT_STACK_REACH)));
  ir_intern (b, (struct ir_node){ .op = IR_OVERFLOW_IF, .arg = { overflowed } });
}

static struct ir_block *
finish (struct lifter *l)
{
  check_stack_pointer (l);
  enum lift_variant variant = l->lane_stacks ? LIFT_LANE_STACKS : LIFT_EXEC_ANY;
  const ir_ref exec = lift_read (l, GCN_EXEC, GCN_U64);
  for (enum lift_variant known = LIFT_EXEC_FIRST_LANE; known <= LIFT_EXEC_ALL_LANES; known++)
    if (!l->lane_stacks && ir_is_const (l->b, exec, exec_of_variant[known]))
      {
        variant = known;
        l->b->scalar[GCN_EXEC] = l->b->scalar[GCN_EXEC + 1] = 0;
      }
  l->exit.target[0] += variant;
  l->exit.target[1] += variant;
  if (l->exit.exit == IR_INDIRECT)
    l->exit.value = ir_op_imm (
        l->b, IR_OR, ir_op_imm (l->b, IR_AND, l->exit.value, ir_location_address (IR_LOCATION_MASK)), variant);
  return ir_finish (l->b, &l->exit);
}

struct ir_block *
lift_block (struct ir_builder *b, const struct gcn_arch *arch, enum lift_variant variant, const uint8_t *code,
            uint64_t size)
{
  struct lifter l = { .b = b, .generation = arch->generation };
  const uint32_t lifted = lift_instructions (&l, arch, variant, code, size);
  l.exit.code_size = lifted;
  if (l.rejected)
    {
      /* Start again, so that nothing of the rejected instruction remains.  */
      l = (struct lifter){ .b = b, .generation = arch->generation };
      lift_instructions (&l, arch, variant, code, lifted);
      l.exit.event = IR_ILLEGAL;
      l.exit.code_size = size < lifted + MAX_SIZE ? size : lifted + MAX_SIZE;
    }
  return finish (&l);
}
