/* bell.h - Wait for another thread: spin briefly, then sleep.  */
#pragma once
#include "common/clock.h"
#include <stdatomic.h>
#include <stdbool.h>

#define NO_DEADLINE UINT64_MAX

/* All zero is a valid bell.  A waiter calls bell_peek, checks its condition and then waits for a later ring.  */
struct bell
{
  atomic_uint rings, sleepers;
  atomic_int ringer; /* 1 + the CPU that rang last.  */
};

static inline unsigned
bell_peek (struct bell *bell)
{
  return atomic_load (&bell->rings);
}

void bell_ring (struct bell *bell);

/* Whether the last ring came from this CPU.  */
bool bell_rang_here (struct bell *bell);

/* True if the bell rings before DEADLINE.  Gives up at once if the ringer seems to need this very CPU.  */
bool bell_spin (struct bell *bell, unsigned seen, uint64_t deadline);

/* May return early.  */
void bell_sleep (struct bell *bell, unsigned seen, uint64_t deadline);
