/* region.h - Blocks that are compiled together.  A region is one run of bytes without pointers or absolute addresses.
 */
#pragma once
#include "device/ir/port.h"

#include <string.h>

/* What is known of a vector.  In its first LANES lanes it is affine: lane N holds lane 0's value plus N * STRIDE.  */
struct ir_shape
{
  int32_t stride;
  uint8_t lanes;
  bool from_zero; /* Lane 0 holds 0.  */
  bool guarded;   /* Affine only if a check made where it is used holds (see shape.h).  */
  bool late;      /* It depends on what its block loads.  */
};

enum
{
  IR_LEAVE = -1
};

/* A block may occur in several steps, once for each chain of calls that leads to it.  */
struct ir_step
{
  int64_t location; /* Less the address of step 0, the entry.  */
  uint32_t block;   /* Bytes from the start of the region.  */
  int16_t next[2]; /* The step for each target, or IR_LEAVE.  An indirect jump goes to next[0] if the location fits.  */
};

struct ir_region
{
  uint32_t size;
  /* The steps from STEP_COUNT on are not compiled.  They follow the ways out, to show which registers are dead there.
   */
  uint16_t step_count, known_count;
  /* Images lay their common libraries out differently.  So unless it is for a nest, a region says where nothing is: the
     locations of its steps, and the targets and code addresses of its blocks, are numbers of places.  A table of those
     follows its SIZE bytes, and lies backwards from the entry of its code.  A place is an offset from step 0's address.
   */
  uint32_t place_count;
  uint32_t lanes;                               /* Unless 0, it is to become a nest with so many (see nest.h).  */
  struct ir_shape assumed[IR_VECTOR_REGISTERS]; /* Checked on entry.  */
  struct ir_step steps[];
};

static inline const struct ir_block *
ir_step_block (const struct ir_region *region, uint32_t step)
{
  return (const void *)((const uint8_t *)region + region->steps[step].block);
}

static inline const int64_t *
ir_region_places (const struct ir_region *region)
{
  return (const void *)((const uint8_t *)region + region->size);
}

static inline size_t
ir_region_header_size (uint32_t known_count)
{
  return sizeof (struct ir_region) + known_count * sizeof (struct ir_step);
}

/* Fill in STEP, and add its block to the region's size.  There must be room.  */
static inline void
ir_region_append (struct ir_region *region, uint32_t step, int64_t location, const struct ir_block *block,
                  const int16_t next[2])
{
  region->steps[step] = (struct ir_step){ location, region->size, { next[0], next[1] } };
  memcpy ((uint8_t *)region + region->size, block, ir_block_size (block));
  region->size += ir_block_size (block);
}

/* The compiled step that follows STEP on SIDE, or IR_LEAVE.  */
static inline int32_t
ir_step_next (const struct ir_region *region, uint32_t step, uint32_t side)
{
  const int32_t next = region->steps[step].next[side];
  return next < region->step_count ? next : IR_LEAVE;
}

/* A compiled region.  ADDRESS is that of its entry.  Returns the next location and the event.  */
typedef uint64_t ir_native (struct ir_state *state, struct ir_port *port, uint64_t address);
