/* blit.c - Recognise the kernels with which ROCr copies and fills.  Emulating them would make every copy of GCC's
   plugin far slower, relative to the rest, than it is on hardware.  */
#include "device/kmt/thunk.h"
#include "device/machine/dma.h"

#include <string.h>

enum
{
  HEADER_SIZE = 256, /* Only ROCr's kernels still have the old header, and lie in host memory.  */
  ENTRY_OFFSET_AT = 16,
  REGISTER_COUNTS_AT = 48
};

/* The arguments are 64-bit words.  A copy has pairs of source and destination: where each phase starts, then the end.
   A fill has three destinations likewise, then its value.  The number of work-items comes last.  */
static const struct blit_kernel
{
  uint32_t register_counts; /* The low ten bits of COMPUTE_PGM_RSRC1.  */
  unsigned argument_words;
  bool is_fill;
} blit_kernels[] = {
  { 3 << 6 | 2, 11, false }, /* Aligned.  */
  { 2 << 6 | 2, 7, false },  /* Misaligned.  */
  { 2 << 6 | 1, 4, true },
};

static const struct blit_kernel *
recognise (struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel)
{
  struct fault ignored;
  const uint8_t *header = kernel->workgroup_size_x == 64 && kernel->kernel_object % BLOCK_PAGE == 0
                              ? dma_reach (gpu, kernel->kernel_object, HEADER_SIZE, false, &ignored)
                              : NULL;
  if (!header || (uintptr_t)header != kernel->kernel_object)
    return NULL;
  uint64_t version, entry_offset;
  uint32_t register_counts;
  memcpy (&version, header, sizeof version);
  memcpy (&entry_offset, header + ENTRY_OFFSET_AT, sizeof entry_offset);
  memcpy (&register_counts, header + REGISTER_COUNTS_AT, sizeof register_counts);
  for (size_t i = 0; !version && entry_offset == HEADER_SIZE && i < sizeof blit_kernels / sizeof *blit_kernels; i++)
    if (blit_kernels[i].register_counts == (register_counts & 0x3ff))
      return &blit_kernels[i];
  return NULL;
}

enum blit_outcome
blit_try (struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel, struct fault *fault)
{
  const struct blit_kernel *blit = execute_blits ? NULL : recognise (gpu, kernel);
  const uint64_t *words
      = blit ? dma_reach (gpu, (uintptr_t)kernel->kernarg_address, blit->argument_words * sizeof *words, false, fault)
             : NULL;
  if (!words)
    return NOT_A_BLIT;
  const uint64_t *last = &words[blit->argument_words - 1];
  const uint32_t work_items = (uint32_t)(blit->is_fill ? *last >> 32 : *last);
  if (work_items != kernel->grid_size_x || (!blit->is_fill && last[-2] - words[0] != last[-1] - words[1]))
    return NOT_A_BLIT;

  blit_count++;
  const struct dma_box box = dma_linear (words[1], words[0], last[-2] - words[0]);
  const bool done = blit->is_fill ? dma_fill (gpu, words[0], (uint32_t)*last, (last[-1] - words[0]) / 4, fault)
                                  : dma_copy (gpu, &box, fault);
  return done ? BLIT_DONE : BLIT_FAULTED;
}
