#include "plugin/rectangle.h"

#include "plugin/device.h"

#include <string.h>
#include <sys/param.h>

/* Of bases and pitches.  */
#define ALIGNMENT 4

static bool
suits_engine (const struct gcn_rectangle *whole, const struct gcn_rectangle_side *side)
{
  return side->row_pitch % ALIGNMENT == 0 && side->plane_pitch % ALIGNMENT == 0
         && (uintptr_t)side->start % ALIGNMENT + whole->row_size <= side->row_pitch;
}

static char *
row_at (const struct gcn_rectangle_side *side, size_t plane, size_t row)
{
  return side->start + plane * side->plane_pitch + row * side->row_pitch;
}

static void
copy_on_host (const struct gcn_rectangle *part, const struct gcn_rectangle_side *to,
              const struct gcn_rectangle_side *from)
{
  for (size_t plane = 0; plane < part->planes; plane++)
    for (size_t row = 0; row < part->rows; row++)
      memcpy (row_at (to, plane, row), row_at (from, plane, row), part->row_size);
}

static enum gcn_state
copy_on_engine (const struct gcn_rectangle *part, const struct gcn_rectangle_side *to,
                const struct gcn_rectangle_side *from, struct gcn_error *err)
{
  static const hsa_amd_copy_direction_t directions[]
      = { [GCN_TO_DEVICE] = hsaHostToDevice, [GCN_FROM_DEVICE] = hsaDeviceToHost, [GCN_ON_DEVICE] = hsaDeviceToDevice };
  const hsa_dim3_t to_offset = { (uintptr_t)to->start % ALIGNMENT, 0, 0 };
  const hsa_dim3_t from_offset = { (uintptr_t)from->start % ALIGNMENT, 0, 0 };
  const hsa_pitched_ptr_t target = { to->start - to_offset.x, to->row_pitch, to->plane_pitch };
  const hsa_pitched_ptr_t source = { from->start - from_offset.x, from->row_pitch, from->plane_pitch };
  const hsa_dim3_t range = { (uint32_t)part->row_size, (uint32_t)part->rows, (uint32_t)part->planes };
  struct gcn_fence *fence = gcn_fence_take (&part->device->fences, err);
  if (!fence)
    return GCN_FAILED;
  enum gcn_state state = GCN_PENDING;
  if (gcn_hsa.amd_memory_async_copy_rect (&target, &to_offset, &source, &from_offset, &range, part->device->agent,
                                          directions[part->direction], 0, NULL, fence->signal)
      == HSA_STATUS_SUCCESS)
    state = gcn_fence_await (fence);
  gcn_fence_release (fence);
  if (state != GCN_DONE)
    gcn_fail (err, "device %d failed to copy a rectangle of %zu by %zu by %zu bytes", part->device->number,
              part->planes, part->rows, part->row_size);
  return state;
}

static enum gcn_state
copy_part (const struct gcn_rectangle *part, struct gcn_error *err)
{
  if (part->direction == GCN_ON_DEVICE)
    return copy_on_engine (part, &part->to, &part->from, err);
  const size_t pitch = roundup (part->row_size, ALIGNMENT);
  struct gcn_buffer *staging = gcn_staging_take (part->device, pitch * part->rows * part->planes, err);
  if (!staging)
    return GCN_FAILED;
  const struct gcn_rectangle_side packed = { staging->bytes, pitch, pitch * part->rows };
  const bool upload = part->direction == GCN_TO_DEVICE;
  if (upload)
    copy_on_host (part, &packed, &part->from);
  const enum gcn_state state = copy_on_engine (part, upload ? &part->to : &packed, upload ? &packed : &part->from, err);
  if (!upload && state == GCN_DONE)
    copy_on_host (part, &part->to, &packed);
  gcn_buffer_release (staging);
  return state;
}

static bool
check_side (const struct gcn_rectangle *whole, const struct gcn_rectangle_side *side, struct gcn_error *err)
{
  const size_t extent = (size_t)(row_at (side, whole->planes - 1, whole->rows - 1) - side->start) + whole->row_size;
  return gcn_copy_check (&(struct gcn_copy){ whole->device, GCN_TO_DEVICE, side->start, .size = extent }, err);
}

enum gcn_state
gcn_rectangle_copy (const struct gcn_rectangle *rectangle, struct gcn_error *err)
{
  const bool to_device = rectangle->direction != GCN_FROM_DEVICE, from_device = rectangle->direction != GCN_TO_DEVICE;
  if (rectangle->row_size == 0 || rectangle->rows == 0 || rectangle->planes == 0)
    return GCN_DONE;
  if (rectangle->row_size > GCN_COPY_PIECE || (to_device && !suits_engine (rectangle, &rectangle->to))
      || (from_device && !suits_engine (rectangle, &rectangle->from)))
    return GCN_PENDING;
  if ((to_device && !check_side (rectangle, &rectangle->to, err))
      || (from_device && !check_side (rectangle, &rectangle->from, err)))
    return GCN_FAILED;

  const size_t rows_at_once = GCN_COPY_PIECE / roundup (rectangle->row_size, ALIGNMENT);
  const size_t planes_at_once = MAX (rows_at_once / rectangle->rows, 1);
  struct gcn_rectangle part = *rectangle;
  for (size_t plane = 0; plane < rectangle->planes; plane += planes_at_once)
    for (size_t row = 0; row < rectangle->rows; row += rows_at_once)
      {
        part.planes = MIN (planes_at_once, rectangle->planes - plane);
        part.rows = MIN (rows_at_once, rectangle->rows - row);
        part.to.start = row_at (&rectangle->to, plane, row);
        part.from.start = row_at (&rectangle->from, plane, row);
        const enum gcn_state state = copy_part (&part, err);
        if (state != GCN_DONE)
          return plane + row == 0 ? state : GCN_FAILED;
      }
  return GCN_DONE;
}
