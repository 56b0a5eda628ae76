#include "device/machine/dma.h"

#include "device/machine/unified.h"
#include "device/space/grace.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

void *
dma_reach (struct gpu *gpu, uint64_t address, uint64_t size, bool is_write, struct fault *fault)
{
  struct mapping mapping;
  const bool starts_mapped = space_find_data (gpu->space, address, &mapping) && (mapping.writable || !is_write);
  if (starts_mapped && size <= mapping.size - (address - mapping.address))
    return mapping.host + (address - mapping.address);
  *fault = (struct fault){ .kind = FAULT_MEMORY,
                           .address = starts_mapped ? mapping.address + mapping.size : address,
                           .is_write = is_write };
  snprintf (fault->what, sizeof fault->what, "%s of %" PRIu64 " bytes at %#" PRIx64, is_write ? "write" : "read", size,
            address);
  return NULL;
}

static uint64_t
extent (const struct dma_box *box, const struct dma_side *side)
{
  return (box->slices - 1) * side->slice + (box->rows - 1) * side->pitch + box->row_size;
}

bool
dma_copy (struct gpu *gpu, const struct dma_box *box, struct fault *fault)
{
  if (gpu_is_unified (gpu))
    unified_catch_up ();
  struct grace_reader reader;
  grace_enter (&reader);
  const uint8_t *from = dma_reach (gpu, box->from.address, extent (box, &box->from), false, fault);
  uint8_t *to = from ? dma_reach (gpu, box->to.address, extent (box, &box->to), true, fault) : NULL;
  for (uint64_t z = 0; to && z < box->slices; z++)
    for (uint64_t y = 0; y < box->rows; y++)
      memmove (to + z * box->to.slice + y * box->to.pitch, from + z * box->from.slice + y * box->from.pitch,
               box->row_size);
  grace_leave (&reader);
  return to != NULL;
}

void
dma_fill_words (void *host, uint32_t value, uint64_t count)
{
  _Static_assert (sizeof (wchar_t) == sizeof value, "wmemset serves as a 32-bit memset");
  wmemset (host, (wchar_t)value, count);
}

bool
dma_fill (struct gpu *gpu, uint64_t address, uint32_t value, uint64_t count, struct fault *fault)
{
  if (gpu_is_unified (gpu))
    unified_catch_up ();
  struct grace_reader reader;
  grace_enter (&reader);
  void *words = dma_reach (gpu, address, count * sizeof value, true, fault);
  if (words)
    dma_fill_words (words, value, count);
  grace_leave (&reader);
  return words != NULL;
}
