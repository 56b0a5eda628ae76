/* instrument.h - Add checks to a block of lane IR.

   Before each access the block reads the shadow of its bytes, and calls the port only if that is not zero.  Each value
   has a shadow too, which says what of it is undefined: for a scalar a bit for each bit, and for a vector a bit for
   each lane, so that vector code gains only scalar operations.  */
#pragma once
#include "device/ir/build.h"

/* What an IR_CHECK asks for.  */
enum probe
{
  PROBE_LOAD,    /* Gives the shadow of the loaded value.  */
  PROBE_STORE,   /* Takes that of the stored one.  */
  PROBE_COPY,    /* The same for a value that has just been loaded.  */
  PROBE_BRANCH,  /* Undefined data decides a branch,  */
  PROBE_ADDRESS, /* or an address.  */
  PROBE_READ,    /* The rest look for races.  */
  PROBE_WRITE,
  PROBE_ACQUIRE,
  PROBE_RELEASE,
  PROBE_UPDATE
};

/* CHECKS is a set of enum gcn_check.  Returns a block from malloc; or NULL, also if it would have too many nodes.  */
struct ir_block *instrument_block (struct ir_builder *b, const struct ir_block *block, unsigned checks);
