/* fault.h - Why a kernel was stopped.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum fault_kind
{
  FAULT_MEMORY,      /* ADDRESS is not mapped, or not writable.  */
  FAULT_LDS,         /* ADDRESS is an offset beyond the workgroup's LDS.  */
  FAULT_STACK,       /* A wave has used more than STACK_SIZE bytes of stack.  */
  FAULT_INSTRUCTION, /* Unknown or unsupported.  */
  FAULT_TRAP,
  FAULT_DISPATCH, /* The packet or the kernel descriptor is invalid.  */
  FAULT_HOST,     /* The host ran out of memory, or the JIT failed.  */
  FAULT_CANCELLED
};

enum
{
  FAULT_MAX_FRAMES = 32
};

struct fault
{
  enum fault_kind kind;
  char what[256]; /* For example "read of 8 bytes at 0x7f3a00001000".  */
  uint64_t address;
  bool is_write;
  uint32_t stack_size;
  uint32_t group[3], wave, lane;
  uint32_t frame_count;              /* 0 if no wave had started.  */
  uint64_t frames[FAULT_MAX_FRAMES]; /* The instruction's address, then those of the calls that led to it.  */
};
