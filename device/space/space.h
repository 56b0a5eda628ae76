/* space.h - A GPU's address space: which addresses kernels may touch, and the host memory behind each.
   Bounds are exact to the byte, but an aligned word that starts in a mapping may be read to its end.  Every function is
   thread-safe.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct space;

struct mapping
{
  uint64_t address; /* As the GPU sees it; need not equal HOST.  Below 2^47.  */
  uint64_t size;
  uint8_t *host;
  bool writable;
};

struct space *space_create (void);
void space_destroy (struct space *space);

/* False if MAPPING overlaps another or memory ran out.  */
bool space_map (struct space *space, const struct mapping *mapping);

/* Remove the mapping that starts at ADDRESS; false if there is none.  A running kernel may reach the host memory a
   little longer, so give it back through grace_defer.  */
bool space_unmap (struct space *space, uint64_t address);

/* The mapping that holds ADDRESS.  */
bool space_find (struct space *space, uint64_t address, struct mapping *found);

/* For data, but not code: the same or, failing that, what the fallback finds.  Set that before the space is used.  */
bool space_find_data (struct space *space, uint64_t address, struct mapping *found);
void space_set_fallback (struct space *space, bool (*fallback) (uint64_t address, struct mapping *found));

/* Make holders of cached look-ups drop them all, as the fallback's answers have changed.  */
void space_forget_all (struct space *space);

/* The mapping closest to ADDRESS, for fault reports; false if the space is empty.  */
bool space_nearest (struct space *space, uint64_t address, struct mapping *found);

/* The number of unmappings so far, which tells holders of cached look-ups when to check them.  */
uint64_t space_generation (const struct space *space);

/* The start of the mapping whose removal ended GENERATION; false if that is too long ago.  */
bool space_removed (struct space *space, uint64_t generation, uint64_t *address);
