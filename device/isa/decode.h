/* decode.h - Turn GCN machine code into opcodes and operand fields.  */
#pragma once
#include "common/arch.h"

#include <stdbool.h>

enum gcn_encoding
{
  GCN_SOP1,
  GCN_SOP2,
  GCN_SOPK,
  GCN_SOPC,
  GCN_SOPP,
  GCN_SMEM,
  GCN_VOP1,
  GCN_VOP2,
  GCN_VOPC,
  GCN_VOP3,
  GCN_VOP3P,
  GCN_DS,
  GCN_FLAT,
  GCN_GLOBAL,
  GCN_MUBUF,
  GCN_ENCODINGS
};

/* How an operand's bits are read, or a result's written.  */
enum gcn_type
{
  GCN_NO,
  GCN_I8,
  GCN_U16,
  GCN_I16,
  GCN_U24,
  GCN_I24,
  GCN_U32,
  GCN_I32,
  GCN_A32, /* In an accumulation register.  */
  GCN_U64,
  GCN_I64,
  GCN_F16,
  GCN_F16_LO, /* A result that leaves the upper half of its register alone, as all 16-bit ones do from gfx10.  */
  GCN_F32,
  GCN_F64,
  GCN_FLAG /* SCC, or a lane's bit of a mask.  */
};

/* What an instruction writes to SCC or, lane by lane, to a mask.  */
enum gcn_flag
{
  GCN_FLAG_NO,
  GCN_FLAG_OUT, /* What its emitter says.  */
  GCN_FLAG_ANY, /* Whether any bit of the result is set.  */
  GCN_FLAG_EXEC /* It writes EXEC too.  */
};

/* The bits stand for less, equal, greater and unordered.  */
enum gcn_predicate
{
  IS_LT = 1,
  IS_EQ,
  IS_LE,
  IS_GT,
  IS_NE,
  IS_GE,
  IS_ORDERED
};
#define IS_NOT(predicate) (15 - (predicate))

enum
{
  GCN_GENERATIONS = GCN_GFX11 + 1,
  GCN_MAX_WORDS = 3,
  GCN_NO_NUMBER = -1
};

struct gcn_opcode
{
  const char *name;
  enum gcn_encoding encoding;
  int16_t number[GCN_GENERATIONS];
  enum gcn_type result, operand[3];
  enum gcn_flag flag;
};

/* The rows of alu.def, then those of special.def.  */
extern const struct gcn_opcode gcn_opcodes[];
extern const size_t gcn_opcode_count;

/* Operand numbers.  Those below GCN_ZERO are scalar registers.  */
enum
{
  GCN_VCC = 106,
  GCN_EXEC = 126,
  GCN_ZERO = 128,
  GCN_SIXTY_FOUR = 192,
  GCN_MINUS_SIXTEEN = 208,
  GCN_SHARED_BASE = 235,
  GCN_PRIVATE_BASE = 237,
  GCN_FIRST_FLOAT = 240,
  GCN_LAST_FLOAT = 248,
  GCN_SDWA = 249,
  GCN_DPP = 250,
  GCN_VCCZ = 251,
  GCN_EXECZ = 252,
  GCN_SCC = 253,
  GCN_LITERAL = 255,
  GCN_V0 = 256,
  GCN_A0 = 512,
  GCN_NO_OPERAND = 768 /* As a result: discard it.  */
};

/* SDWA's selections: bytes 0 to 3, words 0 and 1, everything.  */
enum
{
  GCN_SELECT_WORD_0 = 4,
  GCN_SELECT_DWORD = 6
};

enum gcn_unused_bits
{
  GCN_UNUSED_PAD,
  GCN_UNUSED_SEXT,
  GCN_UNUSED_PRESERVE
};

struct gcn_instruction
{
  const struct gcn_opcode *opcode; /* NULL if unknown.  */
  uint32_t size;
  bool unsupported; /* It has a modifier that no field below describes.  */

  /* A memory instruction's sources are its address, its data, and a second address or, in LDS, the value to compare. */
  uint16_t result, flag_result, source[3];
  uint32_t literal;
  int32_t offset; /* Of a memory access or, in words, of a branch.  */
  bool coherent;  /* The GLC bit.  */
  uint8_t buffer; /* The first register of a buffer's descriptor.  */

  uint8_t negate, absolute, sign_extend; /* A bit for each source.  */
  uint8_t output_scale;
  bool clamp;
  uint8_t source_select[3], result_select, result_unused;

  bool dpp, dpp_zero_fill;
  uint16_t dpp_control;
  uint8_t dpp_rows, dpp_banks;
};

/* SIZE says how many of the WORDS were used.  */
struct gcn_instruction gcn_decode (const struct gcn_arch *arch, const uint32_t words[GCN_MAX_WORDS]);

/* Whether ARCH is gfx90a or a successor, whose vector and accumulation registers are one file.  */
static inline bool
gcn_has_unified_registers (const struct gcn_arch *arch)
{
  return arch->generation == GCN_GFX9 && arch->vgprs_per_simd > GCN_A0 - GCN_V0;
}
