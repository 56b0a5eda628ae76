/* abi.h - How GCC encodes directives for libgomp.  */
#pragma once

/* The low byte of a clause's kind.  */
enum
{
  MAP_KIND_MASK = 0xff,
  MAP_ALLOC = 0,
  MAP_TO = 1,
  MAP_FROM = 2,
  MAP_DESCRIPTOR = 5, /* Of a Fortran array.  */
  MAP_PRESENT = 6,
  MAP_DELETE = 7,
  MAP_DEVICE_RESIDENT = 9,
  MAP_USE_DEVICE_PTR = 14,
  MAP_USE_DEVICE_PTR_IF_PRESENT = 16,
  MAP_ALWAYS = 16, /* With MAP_TO, MAP_FROM or both.  */
  MAP_RELEASE = 23,
  MAP_IMPLICIT = 0x60,
  MAP_SPECIAL_BITS = 0x7c,
  MAP_FORCE = 0x80
};

enum
{
  TARGET_FLAG_NOWAIT = 1,
  TARGET_FLAG_EXIT_DATA = 2,
  TASK_FLAG_DEPEND = 8,
  ACC_FLAG_OFFLOAD = 1, /* Clear if an if clause is false.  */
  OMP_INITIAL_DEVICE = -1,
  OMP_INVALID_DEVICE = -4
};

/* The tags that end the arguments of an OpenACC compute construct.  */
enum
{
  LAUNCH_CODE_SHIFT = 28,
  LAUNCH_OPERAND_MASK = 0xffff, /* As an async operand: the queue is the next argument.  */
  LAUNCH_DIMENSIONS = 1,
  LAUNCH_ASYNC = 2,
  LAUNCH_WAIT = 3,
  LAUNCH_AXES = 3
};

/* libgomp sends mapped items up to this size to the device together, from a buffer of its own.  */
enum
{
  COALESCED_ITEM_LIMIT = 32 * 1024
};
