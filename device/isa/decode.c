#include "device/isa/decode.h"

#include <pthread.h>

#define NONE GCN_NO_NUMBER
const struct gcn_opcode gcn_opcodes[] = {
#define ALU(name, encoding, gfx8, gfx9, gfx10, gfx11, emitter, parameter, result, a, b, c, flag)                       \
  { #name, GCN_##encoding, { gfx8, gfx9, gfx10, gfx11 }, GCN_##result, { GCN_##a, GCN_##b, GCN_##c }, GCN_FLAG_##flag },
#define SPECIAL(mnemonic, format, gfx8, gfx9, gfx10, gfx11, emitter, parameter)                                        \
  { .name = #mnemonic, .encoding = GCN_##format, .number = { gfx8, gfx9, gfx10, gfx11 } },
#include "device/isa/alu.def"
#include "device/isa/special.def"
};
const size_t gcn_opcode_count = sizeof gcn_opcodes / sizeof *gcn_opcodes;

enum
{
  MAX_NUMBERS = 1024,
  /* Where the short vector encodings lie among VOP3's numbers.  VOPC comes first.  */
  VOP3_OF_VOP2 = 0x100,
  VOP3_OF_VOP1 = 0x140,
  RDNA_VOP3_OF_VOP1 = 0x180,
  M0 = 124,
  NULL_REGISTER = 125, /* From gfx10; gfx11 swaps it with M0.  */
  GFX9_GLOBAL_WITHOUT_BASE = 0x7f,
  COMPARE_SWAP_IN_LDS = 0x10
};

/* A row's index plus one.  */
static uint16_t rows[GCN_GENERATIONS][GCN_ENCODINGS][MAX_NUMBERS];

static void
index_rows (void)
{
  for (size_t row = 0; row < gcn_opcode_count; row++)
    for (size_t generation = 0; generation < GCN_GENERATIONS; generation++)
      {
        const enum gcn_encoding encoding = gcn_opcodes[row].encoding;
        const int32_t number = gcn_opcodes[row].number[generation];
        if (number == NONE)
          continue;
        rows[generation][encoding][number] = row + 1;
        const int32_t vop1_base = generation >= GCN_GFX10 ? RDNA_VOP3_OF_VOP1 : VOP3_OF_VOP1;
        if (encoding == GCN_VOPC || encoding == GCN_VOP2 || encoding == GCN_VOP1)
          rows[generation][GCN_VOP3]
              [number + (encoding == GCN_VOP2) * VOP3_OF_VOP2 + (encoding == GCN_VOP1) * vop1_base]
              = row + 1;
      }
}

struct decoder
{
  enum gcn_generation generation;
  bool unified_registers;
  const uint32_t *words;
  uint64_t bits; /* The first two words.  */
  struct gcn_instruction *out;
};

static uint32_t
field (const struct decoder *d, uint32_t first, uint32_t count)
{
  return d->bits >> first & ((UINT64_C (1) << count) - 1);
}

static int32_t
signed_field (const struct decoder *d, uint32_t first, uint32_t count)
{
  return (int32_t)((int64_t)(d->bits << (64 - first - count)) >> (64 - count));
}

static uint16_t
vgpr (const struct decoder *d, uint32_t first)
{
  return GCN_V0 + field (d, first, 8);
}

static void
look_up (const struct decoder *d, enum gcn_encoding encoding, uint32_t number)
{
  const uint16_t row = rows[d->generation][encoding][number];
  d->out->opcode = row ? &gcn_opcodes[row - 1] : NULL;
}

static void
take_literal (const struct decoder *d)
{
  struct gcn_instruction *in = d->out;
  if (in->source[0] != GCN_LITERAL && in->source[1] != GCN_LITERAL && in->source[2] != GCN_LITERAL)
    return;
  in->literal = d->words[in->size / 4];
  in->size += 4;
}

static bool
is_null (const struct decoder *d, uint32_t operand)
{
  return d->generation >= GCN_GFX10 && operand == (d->generation == GCN_GFX11 ? M0 : NULL_REGISTER);
}

static void
decode_scalar (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  look_up (d, encoding, encoding == GCN_SOP1 ? field (d, 8, 8) : field (d, encoding == GCN_SOP2 ? 23 : 16, 7));
  in->result = field (d, 16, 7);
  in->source[0] = field (d, 0, 8);
  in->source[1] = encoding == GCN_SOP1 ? GCN_EXEC : field (d, 8, 8);
  in->source[2] = GCN_SCC;
  take_literal (d);
}

static void
decode_scalar_immediate (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  look_up (d, encoding, encoding == GCN_SOPK ? field (d, 23, 5) : field (d, 16, 7));
  in->result = in->source[0] = field (d, 16, 7);
  in->source[1] = GCN_LITERAL;
  in->literal = in->offset = signed_field (d, 0, 16);
}

static void
decode_sdwa (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  const bool gfx9 = d->generation >= GCN_GFX9;
  in->unsupported = d->generation == GCN_GFX11;
  in->source[0] = vgpr (d, 32);
  for (uint32_t i = 0; i < (encoding == GCN_VOP1 ? 1 : 2); i++)
    {
      in->source_select[i] = field (d, 48 + 8 * i, 3);
      in->sign_extend |= field (d, 51 + 8 * i, 1) << i;
      in->negate |= field (d, 52 + 8 * i, 1) << i;
      in->absolute |= field (d, 53 + 8 * i, 1) << i;
      if (gfx9 && field (d, 55 + 8 * i, 1))
        in->source[i] -= GCN_V0;
      in->unsupported |= in->source_select[i] > GCN_SELECT_DWORD || in->source[i] == GCN_LITERAL;
    }
  if (encoding == GCN_VOPC)
    {
      if (gfx9 && field (d, 47, 1))
        in->flag_result = field (d, 40, 7);
      return;
    }
  in->result_select = field (d, 40, 3);
  in->result_unused = field (d, 43, 2);
  in->clamp = field (d, 45, 1);
  in->output_scale = gfx9 ? field (d, 46, 2) : 0;
  in->unsupported |= in->result_select > GCN_SELECT_DWORD || in->result_unused > GCN_UNUSED_PRESERVE;
}

static void
decode_dpp (const struct decoder *d)
{
  struct gcn_instruction *in = d->out;
  in->dpp = true;
  in->source[0] = vgpr (d, 32);
  in->dpp_control = field (d, 40, 9);
  in->dpp_zero_fill = field (d, 51, 1);
  in->negate = field (d, 52, 1) | field (d, 54, 1) << 1;
  in->absolute = field (d, 53, 1) | field (d, 55, 1) << 1;
  in->dpp_banks = field (d, 56, 4);
  in->dpp_rows = field (d, 60, 4);
  in->unsupported = d->generation >= GCN_GFX10 && field (d, 50, 1); /* Fetch from inactive lanes.  */
}

/* On gfx11, the top bit of a 16-bit operand's register number selects an upper half.  */
static bool
names_upper_half (const struct gcn_instruction *in)
{
  const enum gcn_type types[] = { in->opcode->result, in->opcode->operand[0], in->opcode->operand[1] };
  const uint16_t numbers[] = { in->result, in->source[0], in->source[1] };
  for (size_t i = 0; i < 3; i++)
    if ((types[i] == GCN_U16 || types[i] == GCN_I16 || types[i] == GCN_F16) && numbers[i] >= GCN_V0 + 128)
      return true;
  return false;
}

static void
decode_short_vector (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  look_up (d, encoding, encoding == GCN_VOP2 ? field (d, 25, 6) : field (d, encoding == GCN_VOP1 ? 9 : 17, 8));
  in->result = vgpr (d, 17);
  in->source[0] = field (d, 0, 9);
  in->source[1] = vgpr (d, 9);
  in->source[2] = GCN_VCC;
  take_literal (d);
  if (in->source[0] == GCN_SDWA || in->source[0] == GCN_DPP)
    {
      in->size = 8;
      if (in->source[0] == GCN_SDWA)
        decode_sdwa (d, encoding);
      else
        decode_dpp (d);
    }
  in->unsupported |= d->generation == GCN_GFX11 && in->opcode && names_upper_half (in);
}

/* In a packed move, op_sel picks the second register of a source's pair.  */
static void
select_upper_registers (const struct decoder *d)
{
  for (uint32_t i = 0; i < 2; i++)
    if (field (d, 11 + i, 1))
      {
        d->out->unsupported |= d->out->source[i] >= GCN_ZERO && d->out->source[i] < GCN_V0;
        d->out->source[i]++;
      }
}

static void
decode_long_vector (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  look_up (d, encoding, field (d, 16, encoding == GCN_VOP3P ? 7 : 10));
  if (!in->opcode)
    return;
  in->result = vgpr (d, 0);
  for (uint32_t i = 0; i < 3; i++)
    in->source[i] = field (d, 32 + 9 * i, 9);
  take_literal (d);
  in->unsupported = in->size > 8 && d->generation < GCN_GFX10;
  if (encoding == GCN_VOP3P)
    {
      select_upper_registers (d);
      return;
    }
  in->clamp = field (d, 15, 1);
  in->output_scale = field (d, 59, 2);
  in->negate = field (d, 61, 3);
  if (in->opcode->encoding == GCN_VOPC)
    in->flag_result = field (d, 0, 8);
  if (in->opcode->encoding != GCN_VOPC && in->opcode->flag == GCN_FLAG_OUT)
    in->flag_result = field (d, 8, 7);
  else
    {
      in->absolute = field (d, 8, 3);
      in->unsupported |= field (d, 11, 4) != 0; /* op_sel */
    }
}

static void
decode_scalar_memory (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  const bool gfx9 = d->generation >= GCN_GFX9;
  look_up (d, encoding, field (d, 18, 8));
  in->source[0] = 2 * field (d, 0, 6);
  in->result = in->source[1] = field (d, 6, 7);
  in->coherent = field (d, d->generation == GCN_GFX11 ? 14 : 16, 1);
  in->source[2] = GCN_ZERO;
  if (d->generation >= GCN_GFX10 || field (d, 17, 1))
    in->offset = gfx9 ? signed_field (d, 32, 21) : (int32_t)field (d, 32, 20);
  else
    in->source[2] = field (d, 32, 7);
  if (d->generation >= GCN_GFX10 || (gfx9 && field (d, 14, 1)))
    in->source[2] = field (d, 57, 7);
}

static void
use_accumulators (struct gcn_instruction *in)
{
  in->result += GCN_A0 - GCN_V0;
  in->source[1] += GCN_A0 - GCN_V0;
  if (in->source[2] >= GCN_V0 && in->source[2] != GCN_NO_OPERAND)
    in->source[2] += GCN_A0 - GCN_V0;
}

static void
decode_lds (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  const uint32_t gds_bit = d->generation >= GCN_GFX10 ? 17 : 16, number = field (d, gds_bit + 1, 8);
  const bool compared_first = d->generation < GCN_GFX11 && number < 0x80 && number % 0x20 == COMPARE_SWAP_IN_LDS;
  look_up (d, encoding, number);
  in->offset = (int32_t)field (d, 0, 16);
  in->unsupported = field (d, gds_bit, 1);
  in->source[0] = vgpr (d, 32);
  in->source[1] = vgpr (d, compared_first ? 48 : 40);
  in->source[2] = vgpr (d, compared_first ? 40 : 48);
  in->result = vgpr (d, 56);
  if (d->unified_registers && field (d, 25, 1))
    use_accumulators (in);
}

static void
decode_flat (const struct decoder *d, enum gcn_encoding encoding)
{
  static const struct
  {
    uint32_t offset_bits, glc_bit, segment_bit;
  } layouts[GCN_GENERATIONS] = { { 1, 16, 14 }, { 13, 16, 14 }, { 12, 16, 14 }, { 13, 14, 16 } };
  const typeof (*layouts) *layout = &layouts[d->generation];
  struct gcn_instruction *in = d->out;
  const uint32_t segment = field (d, layout->segment_bit, 2), base = field (d, 48, 7);
  if (segment % 2) /* Scratch.  */
    return;
  look_up (d, segment ? GCN_GLOBAL : encoding, field (d, 18, 7));
  in->coherent = field (d, layout->glc_bit, 1);
  in->source[0] = vgpr (d, 32);
  in->source[1] = vgpr (d, 40);
  in->result = vgpr (d, 56);
  in->offset = segment ? signed_field (d, 0, layout->offset_bits) : (int32_t)field (d, 0, layout->offset_bits - 1);
  if (segment && base != GFX9_GLOBAL_WITHOUT_BASE && !is_null (d, base))
    in->source[2] = base;
  in->unsupported = d->generation < GCN_GFX11 && field (d, 13, 1); /* Straight to LDS.  */
  if (field (d, 55, 1) && d->unified_registers)
    use_accumulators (in);
  else
    in->unsupported |= field (d, 55, 1);
}

static void
decode_buffer (const struct decoder *d, enum gcn_encoding encoding)
{
  struct gcn_instruction *in = d->out;
  look_up (d, encoding, field (d, 18, d->generation == GCN_GFX11 ? 8 : 7));
  if (d->generation == GCN_GFX11) /* It has other instructions for stacks.  */
    return;
  in->offset = (int32_t)field (d, 0, 12);
  in->source[0] = field (d, 12, 1) ? vgpr (d, 32) : GCN_ZERO;
  in->result = in->source[1] = vgpr (d, 40);
  in->buffer = 4 * field (d, 48, 5);
  in->source[2] = field (d, 56, 8);
  /* An index, straight to LDS, or a fault's status.  */
  in->unsupported = field (d, 13, 1) || field (d, 16, 1) || (field (d, 55, 1) && !d->unified_registers);
  if (field (d, 55, 1) && d->unified_registers)
    use_accumulators (in);
}

enum
{
  GFX9 = 1 << GCN_GFX9,
  GCN = 1 << GCN_GFX8 | GFX9,
  RDNA = 1 << GCN_GFX10 | 1 << GCN_GFX11,
  ALL = GCN | RDNA
};

/* The first row whose pattern fits applies.  */
static const struct
{
  uint32_t generations, mask, pattern, size;
  enum gcn_encoding encoding;
  void (*decode) (const struct decoder *d, enum gcn_encoding encoding);
} formats[] = {
  { ALL, 0xfe000000, 0x7e000000, 4, GCN_VOP1, decode_short_vector },
  { ALL, 0xfe000000, 0x7c000000, 4, GCN_VOPC, decode_short_vector },
  { ALL, 0x80000000, 0x00000000, 4, GCN_VOP2, decode_short_vector },
  { ALL, 0xff800000, 0xbe800000, 4, GCN_SOP1, decode_scalar },
  { ALL, 0xff800000, 0xbf000000, 4, GCN_SOPC, decode_scalar },
  { ALL, 0xff800000, 0xbf800000, 4, GCN_SOPP, decode_scalar_immediate },
  { ALL, 0xf0000000, 0xb0000000, 4, GCN_SOPK, decode_scalar_immediate },
  { ALL, 0xc0000000, 0x80000000, 4, GCN_SOP2, decode_scalar },
  { GCN, 0xfc000000, 0xc0000000, 8, GCN_SMEM, decode_scalar_memory },
  { RDNA, 0xfc000000, 0xf4000000, 8, GCN_SMEM, decode_scalar_memory },
  { GFX9, 0xff800000, 0xd3800000, 8, GCN_VOP3P, decode_long_vector },
  { GCN, 0xfc000000, 0xd0000000, 8, GCN_VOP3, decode_long_vector },
  { RDNA, 0xfc000000, 0xd4000000, 8, GCN_VOP3, decode_long_vector },
  { ALL, 0xfc000000, 0xd8000000, 8, GCN_DS, decode_lds },
  { ALL, 0xfc000000, 0xdc000000, 8, GCN_FLAT, decode_flat },
  { ALL, 0xfc000000, 0xe0000000, 8, GCN_MUBUF, decode_buffer },
};

/* Give operands the numbers that mean the same on every processor.  */
static void
normalise (const struct decoder *d)
{
  struct gcn_instruction *in = d->out;
  for (size_t i = 0; i < 3; i++)
    if (is_null (d, in->source[i]))
      in->source[i] = GCN_ZERO;
  if (is_null (d, in->result))
    in->result = GCN_NO_OPERAND;
  if (is_null (d, in->flag_result) || (d->generation >= GCN_GFX10 && in->opcode->flag == GCN_FLAG_EXEC))
    in->flag_result = GCN_NO_OPERAND;
  if (in->opcode->result == GCN_A32)
    in->result += GCN_A0 - GCN_V0;
  if (in->opcode->operand[0] == GCN_A32)
    in->source[0] = GCN_A0 + in->source[0] % GCN_V0;
}

struct gcn_instruction
gcn_decode (const struct gcn_arch *arch, const uint32_t words[GCN_MAX_WORDS])
{
  static pthread_once_t indexed = PTHREAD_ONCE_INIT;
  pthread_once (&indexed, index_rows);

  struct gcn_instruction in = { .size = 4,
                                .flag_result = GCN_VCC,
                                .source = { GCN_NO_OPERAND, GCN_NO_OPERAND, GCN_NO_OPERAND },
                                .source_select = { GCN_SELECT_DWORD, GCN_SELECT_DWORD, GCN_SELECT_DWORD },
                                .result_select = GCN_SELECT_DWORD };
  const struct decoder d
      = { arch->generation, gcn_has_unified_registers (arch), words, words[0] | (uint64_t)words[1] << 32, &in };
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    if (formats[i].generations >> arch->generation & 1 && (words[0] & formats[i].mask) == formats[i].pattern)
      {
        in.size = formats[i].size;
        formats[i].decode (&d, formats[i].encoding);
        break;
      }
  if (in.opcode)
    normalise (&d);
  return in;
}
