/* copy.h - Move bytes to, from and within a device.  Small copies go through staging buffers; large ones pin the user's
   pages while they last, or are staged piece by piece if that fails.

   A copy engine works in order, so a copy that waited there for a kernel would hold up all others, even one that the
   kernel is waiting for.  Hence a copy is started only when it can run, or at worst behind another copy.  */
#pragma once
#include "plugin/buffer.h"
#include "plugin/fence.h"

#include <sys/queue.h>

struct gcn_device;

#define GCN_STAGING_SIZES 4
#define GCN_SMALL_COPY ((size_t)64 << 10)
#define GCN_COPY_PIECE ((size_t)1 << 20)

enum gcn_direction
{
  GCN_TO_DEVICE,
  GCN_FROM_DEVICE,
  GCN_ON_DEVICE
};

struct gcn_copy_piece
{
  struct gcn_fence *fence;
  struct gcn_buffer *staging;
  size_t offset, size;
};

/* The caller fills the first group and clears the rest.  One thread at a time may use it.  */
struct gcn_copy
{
  struct gcn_device *device;
  enum gcn_direction direction;
  void *destination;
  const void *source;
  size_t size;
  struct gcn_fence *after; /* NULL, or a held reference to a copy that must finish first.  */

  size_t started;                  /* Bytes handed to the device.  */
  struct gcn_copy_piece pieces[2]; /* In flight, oldest first.  */
  unsigned piece_count;
  void *pinned; /* The device's address for the user's pages.  */
  LIST_ENTRY (gcn_copy) pinned_link;
};

void gcn_staging_init (struct gcn_device *device, hsa_amd_memory_pool_t source);

/* SIZE is at most one piece.  */
struct gcn_buffer *gcn_staging_take (struct gcn_device *device, size_t size, struct gcn_error *err);

/* Refuse a copy that would run off the end of a block.  */
bool gcn_copy_check (const struct gcn_copy *copy, struct gcn_error *err);

/* Whether starting COPY stages all of it, so that the source is free at once and one fence tells of its end.  */
bool gcn_copy_is_one_piece (const struct gcn_copy *copy);

/* Hand the first pieces to the device.  After a failure, COPY holds nothing.  */
bool gcn_copy_start (struct gcn_copy *copy, struct gcn_error *err);

/* Collect the pieces that are done and start more.  Unless the result is pending, COPY holds nothing.  */
enum gcn_state gcn_copy_advance (struct gcn_copy *copy, struct gcn_error *err);

/* What a pending copy is waiting for.  */
struct gcn_fence *gcn_copy_fence (const struct gcn_copy *copy);

/* Block until a started copy is complete.  */
bool gcn_copy_finish (struct gcn_copy *copy, struct gcn_error *err);

/* Start a copy and finish it.  */
bool gcn_copy_now (struct gcn_device *device, enum gcn_direction direction, void *destination, const void *source,
                   size_t size, struct gcn_error *err);

/* Set SIZE bytes of device memory to BYTE, and wait for that.  */
bool gcn_fill_now (struct gcn_device *device, void *destination, uint8_t byte, size_t size, struct gcn_error *err);
