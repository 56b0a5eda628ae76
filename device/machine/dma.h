/* dma.h - Copies and fills by a GPU, which reach only what is mapped for it.  On failure they fill FAULT.  */
#pragma once
#include "device/machine/gpu.h"

/* Rows of one slice lie PITCH bytes apart, and slices SLICE bytes.  */
struct dma_side
{
  uint64_t address, pitch, slice;
};

struct dma_box
{
  struct dma_side to, from;
  uint64_t row_size, rows, slices;
};

static inline struct dma_box
dma_linear (uint64_t to, uint64_t from, uint64_t size)
{
  return (struct dma_box){ .to.address = to, .from.address = from, .row_size = size, .rows = 1, .slices = 1 };
}

bool dma_copy (struct gpu *gpu, const struct dma_box *box, struct fault *fault);
bool dma_fill (struct gpu *gpu, uint64_t address, uint32_t value, uint64_t count, struct fault *fault);

void dma_fill_words (void *host, uint32_t value, uint64_t count);

/* The host memory behind SIZE bytes at ADDRESS, or NULL.  */
void *dma_reach (struct gpu *gpu, uint64_t address, uint64_t size, bool is_write, struct fault *fault);
