/* emit.h - Translate a region into an LLVM function of type ir_native.

   Between blocks, vectors are in the wave's state, and so are scalars unless the region will read them again.
   Within a block a pure node is emitted when it is first needed, so a value that only a way out of a loop must write
   back is computed only there.  */
#pragma once
#include "device/ir/live.h"
#include "device/ir/span.h"

#include <llvm-c/Core.h>

/* control.c  */
LLVMModuleRef emit_region (LLVMContextRef context, const struct ir_region *region);

enum
{
  EMIT_BUFFERS = 4
};

/* What has been emitted for a node, where that dominates the code in hand.  */
struct emitted
{
  LLVMValueRef value; /* In the type that came naturally: integer, float or i1.  */
  LLVMValueRef first_lane, guard;
};

/* A cell's value: a phi, or a node of the block in hand that may not have been emitted yet.  */
struct cell_source
{
  LLVMValueRef value;
  ir_ref node;
};

struct cells
{
  struct pair
  {
    bool held[2];                        /* Else the cell is in the wave's state.  */
    struct cell_source whole, halves[2]; /* A half overrides the whole.  */
  } pairs[IR_CELLS / 2];
};

struct emitter
{
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTypeRef i1, i32, i64, pointer;
  LLVMValueRef function, state, port, entry_address;
  LLVMValueRef buffers[EMIT_BUFFERS];    /* For passing vectors to the port.  */
  uint32_t next_window, scattered_lanes; /* Of the accesses so far.  */
  uint32_t row_lanes;                    /* Unless 0, STATE is the rows of a nest with so many lanes.  */

  /* The block in hand.  */
  const struct ir_block *block;
  int64_t location; /* As its step gives it.  */
  struct cells cells;
  const struct ir_shape *registers;
  struct ir_shape shapes[IR_MAX_NODES];
  uint64_t demand[IR_MAX_NODES]; /* Other lanes of a value are unspecified.  */
  struct ir_spans spans;
  LLVMValueRef span_hosts[IR_MAX_SPANS];
  struct emitted emitted[IR_MAX_NODES];
  LLVMValueRef *remembered[3 * IR_MAX_NODES]; /* The fields of EMITTED, in the order that they were filled.  */
  uint32_t remembered_count;
};

/* emitter.c  */
struct emitter *emitter_create (LLVMModuleRef module);
void emitter_destroy (struct emitter *e);
/* Add a function of TYPE, and begin its first block.  */
void begin_function (struct emitter *e, LLVMTypeRef type);
/* Only the function touches the BYTES bytes that its parameter INDEX points to.  */
void own_parameter (struct emitter *e, uint32_t index, uint64_t bytes);
/* Take a step in hand, with the shapes of the REGISTERS and the CELLS as it begins, and what is LIVE at each step.  */
void begin_step (struct emitter *e, const struct ir_region *region, uint32_t step, const ir_register_shapes registers,
                 const struct cells *cells, const struct ir_step_registers *live);
/* Give the cells what the block puts in them.  */
void end_step (struct emitter *e);

/* llvm.c: shorthands.  A "like" type gives its number of lanes to the result.  */
#define BUILD(instruction, ...) LLVMBuild##instruction (e->builder, __VA_ARGS__, "")
#define COUNTED(...) (LLVMValueRef[]){ __VA_ARGS__ }, sizeof ((LLVMValueRef[]){ __VA_ARGS__ }) / sizeof (LLVMValueRef)
#define CALL_PORT(type, member, ...) call_port (e, type, offsetof (struct ir_port, member), COUNTED (__VA_ARGS__))

bool is_vector (LLVMTypeRef type);
LLVMTypeRef shaped_like (LLVMTypeRef element, LLVMTypeRef like);
LLVMTypeRef element_type (LLVMTypeRef type);
LLVMTypeRef node_type (const struct emitter *e, const struct ir_node *node);
/* Repeated in every lane if TYPE is a vector.  */
LLVMValueRef constant (LLVMTypeRef type, uint64_t value);
/* Lane N of COUNT holds FIRST + N * STRIDE.  */
LLVMValueRef sequence (LLVMTypeRef element, uint32_t count, uint64_t first, int64_t stride);
LLVMValueRef splat_lanes (struct emitter *e, LLVMValueRef scalar, uint32_t count);
/* The same for a wave's lanes, from 0.  */
LLVMValueRef ramp (LLVMTypeRef element, int64_t stride);
LLVMValueRef splat (struct emitter *e, LLVMValueRef scalar);
/* COUNT lanes of X followed by Y, from FIRST on in steps of STRIDE.  */
LLVMValueRef pick_lanes (struct emitter *e, LLVMValueRef x, LLVMValueRef y, uint32_t count, uint32_t first,
                         uint32_t stride);
/* Widen VECTOR to a wave's lanes, with zeros.  */
LLVMValueRef padded (struct emitter *e, LLVMValueRef vector);
LLVMValueRef as_integer (struct emitter *e, LLVMValueRef value);
LLVMValueRef as_float (struct emitter *e, LLVMValueRef value);
LLVMValueRef as_condition (struct emitter *e, LLVMValueRef value);
LLVMValueRef advance (struct emitter *e, LLVMValueRef pointer, LLVMValueRef bytes);
/* Within an object.  */
LLVMValueRef byte_offset (struct emitter *e, LLVMValueRef base, uint64_t offset);
LLVMValueRef load (struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer, uint32_t alignment);
LLVMValueRef store (struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, uint32_t alignment);
/* Load a vector of TYPE from POINTERS, or store DATA there, in the order of the lanes.  */
LLVMValueRef access_each (struct emitter *e, LLVMTypeRef type, LLVMValueRef pointers, LLVMValueRef data);
/* Fetch the cache line that a stream which is now at POINTER will soon need.  */
void prefetch_ahead (struct emitter *e, LLVMValueRef pointer, bool for_store);
/* Store VECTOR in buffer INDEX, and return the buffer.  */
LLVMValueRef pass_vector (struct emitter *e, uint32_t index, LLVMValueRef vector);
/* The intrinsic is overloaded on any TYPE, then on a pointer if it takes one.  */
LLVMValueRef call_intrinsic (struct emitter *e, const char *name, LLVMTypeRef type, LLVMValueRef *args, uint32_t count);
/* RESULT is NULL for void.  */
LLVMValueRef call_port (struct emitter *e, LLVMTypeRef result, size_t member, LLVMValueRef *args, uint32_t count);
/* Say that CALL only computes its result.  */
LLVMValueRef pure (struct emitter *e, LLVMValueRef call);
LLVMAttributeRef attribute (struct emitter *e, const char *name, uint64_t value);
LLVMBasicBlockRef new_block (struct emitter *e);
void branch_likely (struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef unlikely);
LLVMValueRef join (struct emitter *e, LLVMValueRef x, LLVMBasicBlockRef from_x, LLVMValueRef y,
                   LLVMBasicBlockRef from_y);

/* lanewise.c: the operations of ops.def, on scalars or vectors.  */
LLVMValueRef emit_lanewise (struct emitter *e, const struct ir_node *node, LLVMValueRef args[3]);
LLVMValueRef emit_pack (struct emitter *e, LLVMValueRef low, LLVMValueRef high);
LLVMValueRef emit_half (struct emitter *e, LLVMValueRef x, bool high);

/* cells.c  */
LLVMValueRef read_cell (struct emitter *e, uint32_t cell, bool wide);
bool cell_is_held (const struct emitter *e, uint32_t cell);
void assign_cells (struct emitter *e, const struct ir_node *put);
void store_cell (struct emitter *e, uint32_t cell);
/* Make phis for what a step holds as it begins; pass them their values from the end of the basic block in hand.  */
void declare_cells (struct emitter *e, const struct ir_held_pair *held, struct cells *cells);
void pass_cells (struct emitter *e, const struct cells *phis);

/* values.c: pure nodes.  */
LLVMValueRef value_of (struct emitter *e, ir_ref ref);
LLVMValueRef integer_of (struct emitter *e, ir_ref ref);
/* For an affine vector: its first lane, and the condition under which it is affine.  */
LLVMValueRef first_lane_of (struct emitter *e, ir_ref ref);
LLVMValueRef guard_of (struct emitter *e, ir_ref ref);
/* The condition for the shapes of the block that are checked as it begins.  */
LLVMValueRef early_checks (struct emitter *e);
/* On leaving a side path, drop what was emitted since REMEMBERED_COUNT was MARK.  */
void forget_since (struct emitter *e, uint32_t mark);
LLVMValueRef lanes_of_mask (struct emitter *e, LLVMValueRef mask);
/* For a step's location, or a region's place, its offset from the entry's address.  */
LLVMValueRef place_offset (struct emitter *e, int64_t place);
/* Likewise for the address of the block in hand.  */
LLVMValueRef block_offset (struct emitter *e);
/* For a target or a code address of that block.  */
LLVMValueRef code_address (struct emitter *e, int64_t place);
LLVMValueRef state_word (struct emitter *e, uint64_t word);

/* memory.c  */
/* Find where the block's spans are in host memory.  Goes to OTHERWISE if one is not all in one mapping.  */
void locate_spans (struct emitter *e, LLVMBasicBlockRef otherwise);
/* Make a scalar access, or one of adjacent lanes, whose host address is known.  */
LLVMValueRef access_at (struct emitter *e, const struct ir_node *node, LLVMValueRef pointer, LLVMValueRef data);
/* A node with effects, other than a PUT.  Returns its value, if any.  */
LLVMValueRef emit_effect (struct emitter *e, const struct ir_node *node);
