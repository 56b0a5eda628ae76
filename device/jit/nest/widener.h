/* widener.h - What the parts of the widening share.

   Each value of the scalar function becomes a vector with a lane for each wave, unless it is plainly the same for all.
   The blocks are laid out one after another, and each runs for the mask of lanes that have come to it.  */
#pragma once
#include "device/jit/nest/graph.h"
#include "device/jit/nest/nest.h"

#include <llvm-c/Target.h>

/* What stands for a value or block of the scalar function.  */
struct counterpart
{
  const void *scalar;
  int32_t block;
  LLVMValueRef value;
  LLVMValueRef arriving; /* For a phi, a variable that collects it from the edges.  */
  LLVMValueRef last;     /* For a value that outlives an iteration, a variable with each lane's latest.  */
};

struct widener
{
  struct emitter *e;
  uint32_t lanes;
  LLVMTypeRef mask_type;
  LLVMValueRef scalar_function;
  LLVMValueRef counters; /* A copy of those of the run.  */
  bool failed;

  struct counterpart *counterparts; /* A hash table.  */
  uint32_t capacity;

  struct graph graph;
  struct wide_block
  {
    LLVMBasicBlockRef scalar;
    LLVMValueRef waiting;                      /* A variable with the lanes that have come here.  */
    LLVMValueRef loop_entry;                   /* For the head of a loop, the jump into it.  */
    int32_t parent, first_child, next_sibling; /* In the layout.  */
    bool after_loop;                           /* It follows the loop that its parent heads.  */
    bool leaves;                               /* No loop can be reached from it.  */
    bool flat;                                 /* It heads a loop whose inner loops share its iterations.  */
    bool resumes;                              /* It headed such an inner loop.  */
    uint32_t stretch;                          /* Counts the blocks up to here that resume.  */
    uint32_t predecessors, cost;               /* The cost is with its children.  */
  } *blocks;

  /* The block in hand.  */
  int32_t block;
  LLVMValueRef mask;
};

/* layout.c  */
void widen_lay_out (struct widener *w);
/* Whether a block is a way out that is emitted at the branch that leads to it.  */
bool widen_is_side_exit (const struct widener *w, int32_t index);
struct counterpart *widen_counterpart (struct widener *w, const void *scalar);

/* instruction.c  */
LLVMValueRef widen_variable (struct widener *w, LLVMTypeRef type);
LLVMValueRef widen_read (struct widener *w, LLVMValueRef variable);
/* Set VARIABLE to VALUE in the lanes of MASK.  */
void widen_assign (struct widener *w, LLVMValueRef variable, LLVMValueRef mask, LLVMValueRef value);
void widen_forget (struct widener *w, LLVMValueRef variable);
/* What SCALAR is in the block in hand: a scalar if it is the same in all lanes.  */
LLVMValueRef widen_operand (struct widener *w, LLVMValueRef scalar);
LLVMValueRef widen_to_vector (struct widener *w, LLVMValueRef value);
LLVMValueRef widen_any (struct widener *w, LLVMValueRef mask);
/* Make VALUE stand for the instruction SCALAR of the block in hand.  */
void widen_define (struct widener *w, LLVMValueRef scalar, LLVMValueRef value);
/* Other than a phi or a branch.  */
void widen_instruction (struct widener *w, LLVMValueRef scalar);

/* access.c  */
/* Whether every use of POINTER is an access at a constant offset from it.  */
bool widen_is_only_accessed (LLVMValueRef pointer);
LLVMValueRef widen_access (struct widener *w, LLVMValueRef scalar);

#define EACH_INSTRUCTION(instruction, block)                                                                           \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction (block); instruction;                                        \
       (instruction) = LLVMGetNextInstruction (instruction))

#define EACH_PHI(phi, block)                                                                                           \
  for (LLVMValueRef phi = LLVMGetFirstInstruction (block); LLVMIsAPHINode (phi); (phi) = LLVMGetNextInstruction (phi))
