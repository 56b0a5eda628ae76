/* ir.h - The lane IR: what a basic block does to a wave's registers and to memory.

   A block is a list of nodes in SSA form.  A value is 32 or 64 bits wide, and is a scalar or has 64 lanes.  Registers
   are read as they were when the block began, and written when it ends.  A block holds no pointer and no absolute
   address, so it may be copied anywhere.  */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum
{
  IR_LANES = 64,
  IR_FIRST_SHADOW_REGISTER = 512, /* From here on, registers are for device/check/.  */
  IR_VECTOR_REGISTERS = 566,
  IR_SCALAR_REGISTERS = 134,
  IR_MAX_NODES = 8192
};

/* A wave's registers.  GET and PUT number its 32-bit words.  */
struct ir_state
{
  _Alignas (64) uint32_t vector[IR_VECTOR_REGISTERS][IR_LANES];
  /* The gaps keep a compiler from joining two narrow stores with one wide load, which stalls the processor.  */
  struct
  {
    uint32_t value, gap;
  } scalar[IR_SCALAR_REGISTERS];
  int32_t budget; /* Jumps left before the wave must let others run.  */
};

enum
{
  IR_FIRST_SCALAR_WORD = IR_VECTOR_REGISTERS * IR_LANES
};

static inline uint32_t
ir_scalar_word (uint32_t reg)
{
  return IR_FIRST_SCALAR_WORD + 2 * reg;
}

/* Scalar code keeps its values in the scalar registers and in lane 0 of the vector ones.  These words are called cells,
   and an even cell pairs with the next to hold 64 bits.  */
enum
{
  IR_CELLS = IR_VECTOR_REGISTERS + IR_SCALAR_REGISTERS,
  IR_NO_CELL = IR_CELLS
};

static inline uint32_t
ir_cell_of_word (uint32_t word)
{
  if (word >= IR_FIRST_SCALAR_WORD)
    return IR_VECTOR_REGISTERS + (word - IR_FIRST_SCALAR_WORD) / 2;
  return word % IR_LANES == 0 ? word / IR_LANES : IR_NO_CELL;
}

static inline uint32_t
ir_word_of_cell (uint32_t cell)
{
  return cell < IR_VECTOR_REGISTERS ? cell * IR_LANES : ir_scalar_word (cell - IR_VECTOR_REGISTERS);
}

/* The word that pairs with the even cell at WORD.  */
static inline uint32_t
ir_upper_word (uint32_t word)
{
  return word + (word < IR_FIRST_SCALAR_WORD ? IR_LANES : 2);
}

enum ir_op
{
#define IR_OP(name, operands, result, meaning) IR_##name,
#include "device/ir/ops.def"
#undef IR_OP
  IR_SELECT, /* The second operand where the first, a flag, is set; else the third.  */
  IR_CONST,
  IR_CODE_ADDRESS, /* The block's address plus IMM.  */
  IR_GET,          /* Word IMM of the state or, if wide, the pair that starts there.  */
  IR_GET_VECTOR,   /* Vector register IMM.  */
  IR_LANE_ID,
  IR_SPLAT,
  IR_EXTRACT,  /* Lane IMM of a vector.  */
  IR_INSERT,   /* The first operand with lane IMM replaced by the second.  */
  IR_PERMUTE,  /* Each lane reads the first operand in the lane that the second names, modulo 64.  */
  IR_BALLOT,   /* A vector of flags as a 64-bit mask.  */
  IR_UNBALLOT, /* The reverse.  */

  /* The rest have effects.  An access takes an address, a mask if that is a vector, data, and a value to compare.  */
  IR_LOAD,
  IR_STORE,
  IR_ATOMIC,
  IR_FENCE,
  IR_OVERFLOW_IF, /* Fault if the flag says that the stack has overflowed.  */
  IR_CLOCK,       /* Ticks at IMM MHz.  */
  IR_CHECK, /* Unless the second operand is 0, ask the port about an address, data and a shadow.  Gives a scalar.  */
  IR_PUT,
  IR_PUT_VECTOR,

  IR_LANEWISE_OPS = IR_SELECT,
  IR_FIRST_RARE_OP = IR_F16_TO_F64,
  IR_FIRST_EFFECT = IR_LOAD
};

enum ir_result
{
  IR_RESULT_SAME,
  IR_RESULT_NARROW,
  IR_RESULT_WIDE,
  IR_RESULT_FLAG
};

/* What memory becomes, given its old value and the data.  */
enum ir_atomic
{
  IR_ATOMIC_SWAP,
  IR_ATOMIC_COMPARE_SWAP,
  IR_ATOMIC_ADD,
  IR_ATOMIC_SUB,
  IR_ATOMIC_SUB_FROM,
  IR_ATOMIC_MIN_S,
  IR_ATOMIC_MIN_U,
  IR_ATOMIC_MAX_S,
  IR_ATOMIC_MAX_U,
  IR_ATOMIC_AND,
  IR_ATOMIC_OR,
  IR_ATOMIC_XOR,
  IR_ATOMIC_INC_WRAP,
  IR_ATOMIC_DEC_WRAP
};

struct ir_access
{
  uint32_t offset;   /* Of the instruction in its block, for fault reports.  */
  uint8_t log2_size; /* 0 to 3.  Narrow loads zero-extend.  */
  bool coherent;     /* Other threads may be watching this address.  */
  bool of_lanes;     /* The address of an IR_CHECK is a vector.  */
  uint8_t atomic;    /* An enum ir_atomic, or the kind of an IR_CHECK.  */
};

/* An index into a block's nodes; 0 is "none".  */
typedef uint16_t ir_ref;

struct ir_node
{
  uint16_t op;
  bool wide, wide_operands, vector, flag;
  uint16_t unused; /* Nodes are compared and hashed as bytes, so they have no padding.  */
  ir_ref arg[4];
  union
  {
    uint64_t imm;
    struct ir_access access;
  };
};

/* Why a wave leaves the engine.  */
enum ir_event
{
  IR_CONTINUE,
  IR_BARRIER,
  IR_SLEEP,
  IR_END,
  IR_TRAP,
  IR_ILLEGAL,
  IR_CODE_CHANGED,
  IR_AT_NEST,
  IR_INTERPRET, /* Compiled code met a rare case, and leaves the next block to the interpreter.  */
  IR_DECLINED   /* The same, because what it assumes of the registers on entry was false.  */
};

/* A location is an instruction's address plus, in the low bits, a variant that the lifter chose.  Engines return the
   next location with an event above it.  */
enum
{
  IR_VARIANT_MASK = 3,
  IR_EVENT_SHIFT = 56
};
#define IR_LOCATION_MASK ((UINT64_C (1) << IR_EVENT_SHIFT) - 1)

static inline uint64_t
ir_location_address (uint64_t location)
{
  return location & ~(uint64_t)IR_VARIANT_MASK;
}

enum ir_exit
{
  IR_JUMP,    /* To TARGET[0].  */
  IR_BRANCH,  /* To TARGET[1] if the flag VALUE is set, else to TARGET[0].  */
  IR_INDIRECT /* To the location VALUE.  */
};

/* Calls and returns are plain jumps; knowing them serves backtraces and the choice of what to compile together.  */
enum ir_linkage
{
  IR_LOCAL,
  IR_CALL,
  IR_RETURN
};

struct ir_block
{
  int64_t target[2]; /* Locations, less the block's address.  */
  uint32_t code_size;
  uint16_t node_count;
  ir_ref first_put; /* The PUTs come last, those of vectors before those of words.  */
  ir_ref value;
  uint16_t exit, linkage, event;
  struct ir_node nodes[];
};

static inline size_t
ir_block_size (const struct ir_block *block)
{
  return sizeof *block + block->node_count * sizeof *block->nodes;
}
