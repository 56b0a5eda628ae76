#include "device/execute/kernel.h"
#include "device/isa/decode.h"
#include "device/lift/lift.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The older 256-byte header has these fields in the same places.  */
struct descriptor
{
  uint8_t unused[16];
  int64_t entry_offset;
  uint8_t reserved[24];
  uint32_t resources1, resources2;
  uint16_t properties;
};

enum
{
  ROUNDING_MODES = 0xf << 12, /* Of RSRC1.  */
  WANTS_WAVE_OFFSET = 1 << 0, /* Of RSRC2.  */
  WANTS_GROUP_X = 1 << 7,
  WANTS_GROUP_INFO = 1 << 10,
  WAVE32 = 1 << 10,    /* Of the properties.  */
  GCC_PROPERTIES = 0xe /* The packet, the queue and the arguments.  */
};

#define REFUSE(fault, ...) (snprintf ((fault)->what, sizeof (fault)->what, __VA_ARGS__), false)

static bool
check_sizes (struct kernel *kernel, const struct dispatch *dispatch, struct fault *fault)
{
  const uint64_t items = (uint64_t)dispatch->group_size[0] * dispatch->group_size[1] * dispatch->group_size[2];
  if (items == 0 || items > (uint64_t)MAX_WAVES * IR_LANES)
    return REFUSE (fault, "a workgroup of %" PRIu64 " work-items; it must have from 1 to %d", items,
                   MAX_WAVES * IR_LANES);
  if (dispatch->group_segment_size > MAX_LDS_SIZE)
    return REFUSE (fault, "%" PRIu32 " bytes of LDS; a workgroup can have %d", dispatch->group_segment_size,
                   MAX_LDS_SIZE);
  if (dispatch->private_segment_size > STACK_STRIDE / 2 / IR_LANES)
    return REFUSE (fault, "a private segment of %" PRIu32 " bytes; a work-item can have %d",
                   dispatch->private_segment_size, STACK_STRIDE / 2 / IR_LANES);

  kernel->group_count = 1;
  for (size_t axis = 0; axis < 3; axis++)
    {
      kernel->groups[axis]
          = ((uint64_t)dispatch->grid_size[axis] + dispatch->group_size[axis] - 1) / dispatch->group_size[axis];
      if (__builtin_mul_overflow (kernel->group_count, kernel->groups[axis], &kernel->group_count)
          || kernel->group_count > INT64_MAX)
        return REFUSE (fault, "a grid of more than 2^63 workgroups");
    }
  return true;
}

static bool
read_memory (struct space *space, uint64_t address, void *copy, uint64_t size)
{
  struct mapping mapping;
  if (!space_find (space, address, &mapping) || mapping.address + mapping.size - address < size)
    return false;
  if (copy)
    memcpy (copy, mapping.host + (address - mapping.address), size);
  return true;
}

/* A kernel of GCC 13 or later is told of a block of stacks in its arguments.  */
static void
find_stacks (struct kernel *kernel, struct space *space)
{
  const struct dispatch *dispatch = kernel->dispatch;
  struct
  {
    uint64_t others[5], stacks;
    uint32_t arena_size, stack_size;
  } arguments;
  kernel->stack_size = dispatch->private_segment_size * IR_LANES;
  const bool gcc_shape = dispatch->group_size[0] == 1 && dispatch->group_size[1] == IR_LANES;
  kernel->lane_stacks = kernel->stack_size != 0 && !gcc_shape;
  if (kernel->stack_size == 0 && kernel->properties == GCC_PROPERTIES && gcc_shape
      && read_memory (space, dispatch->kernarg_address, &arguments, sizeof arguments) && arguments.stack_size
      && read_memory (space, arguments.stacks, NULL,
                      kernel->group_count * dispatch->group_size[2] * arguments.stack_size))
    {
      kernel->own_stacks = arguments.stacks;
      kernel->stack_size = arguments.stack_size;
    }
}

bool
kernel_prepare (struct kernel *kernel, const struct dispatch *dispatch, const struct gcn_arch *arch,
                struct space *space, struct fault *fault)
{
  *fault = (struct fault){ .kind = FAULT_DISPATCH, .address = dispatch->kernel_object };
  struct descriptor descriptor;
  if (!read_memory (space, dispatch->kernel_object, &descriptor, sizeof descriptor))
    return REFUSE (fault, "a kernel descriptor at 0x%" PRIx64 ", which is not mapped", dispatch->kernel_object);
  if (descriptor.resources1 & ROUNDING_MODES)
    return REFUSE (fault, "a rounding mode other than to nearest, which the software device lacks");
  if (descriptor.properties & WAVE32)
    return REFUSE (fault, "waves of 32 lanes, which the software device lacks; rebuild with -mwavefrontsize64");
  *kernel = (struct kernel){ .dispatch = dispatch,
                             .entry = ir_location_address ((dispatch->kernel_object + descriptor.entry_offset)
                                                           & IR_LOCATION_MASK),
                             .resources = descriptor.resources2,
                             .properties = descriptor.properties,
                             .packed_ids = arch->generation >= GCN_GFX11 || gcn_has_unified_registers (arch) };
  if (!check_sizes (kernel, dispatch, fault))
    return false;
  find_stacks (kernel, space);
  return true;
}

void
kernel_place_group (const struct kernel *kernel, uint64_t index, uint32_t group[3], struct group_layout *layout)
{
  uint32_t size[3];
  for (size_t axis = 0; axis < 3; axis++)
    {
      group[axis] = index % kernel->groups[axis];
      index /= kernel->groups[axis];
      const uint32_t full = kernel->dispatch->group_size[axis];
      const uint32_t left = kernel->dispatch->grid_size[axis] - group[axis] * full;
      size[axis] = left < full ? left : full;
    }
  /* Adding layers along z leaves the ids of the others as they are.  */
  const bool same_layers = size[0] == layout->size[0] && size[1] == layout->size[1];
  layout->items = size[0] * size[1] * size[2];
  if (same_layers && size[2] <= layout->size[2])
    return;

  memcpy (layout->size, size, sizeof size);
  uint32_t item = 0;
  for (uint32_t z = 0; z < size[2]; z++)
    for (uint32_t y = 0; y < size[1]; y++)
      for (uint32_t x = 0; x < size[0]; x++, item++)
        {
          layout->ids[0][item] = x;
          layout->ids[1][item] = y;
          layout->ids[2][item] = z;
        }
}

static void
set_scalars (struct ir_state *state, uint32_t first, uint32_t count, uint64_t value)
{
  for (uint32_t i = 0; i < count; i++, value >>= 32)
    state->scalar[first + i].value = value;
}

static void
set_user_registers (const struct kernel *kernel, uint64_t stacks, struct ir_state *state)
{
  const struct dispatch *dispatch = kernel->dispatch;
  /* One for each bit of the properties.  */
  const struct
  {
    uint32_t registers;
    uint64_t value;
  } inputs[] = {
    { 4, stacks },
    { 2, dispatch->packet_address },
    { 2, dispatch->queue_address },
    { 2, dispatch->kernarg_address },
    { 2, dispatch->id },
    { 2, stacks },
    { 1, dispatch->private_segment_size },
    { 1, kernel->groups[0] },
    { 1, kernel->groups[1] },
    { 1, kernel->groups[2] },
  };
  for (uint32_t bit = 0, next = 0; kernel->properties >> bit && bit < sizeof inputs / sizeof *inputs; bit++)
    if (kernel->properties >> bit & 1)
      {
        set_scalars (state, next, inputs[bit].registers, inputs[bit].value);
        next += inputs[bit].registers;
      }
}

static void
set_work_item_ids (const struct kernel *kernel, const struct group_layout *layout, uint32_t index,
                   struct ir_state *restrict state)
{
  for (uint32_t axis = 0; axis < 3 && axis <= (kernel->resources >> 11 & 3); axis++)
    {
      const uint32_t *ids = &layout->ids[axis][index * IR_LANES];
      if (axis == 0 || !kernel->packed_ids)
        memcpy (state->vector[axis], ids, sizeof state->vector[axis]);
      else
        for (uint32_t lane = 0; lane < IR_LANES; lane++)
          state->vector[0][lane] |= ids[lane] << 10 * axis;
    }
}

uint64_t
kernel_start_wave (const struct kernel *kernel, const uint32_t group[3], const struct group_layout *layout,
                   uint32_t index, uint64_t stacks, struct ir_state *state)
{
  set_user_registers (kernel, stacks, state);
  uint32_t next = kernel->resources >> 1 & 31;
  for (uint32_t axis = 0; axis < 3; axis++)
    if (kernel->resources & WANTS_GROUP_X << axis)
      state->scalar[next++].value = group[axis];
  if (kernel->resources & WANTS_GROUP_INFO)
    state->scalar[next++].value = (uint32_t)(index == 0) << 31 | (layout->items + IR_LANES - 1) / IR_LANES;
  if (kernel->resources & WANTS_WAVE_OFFSET)
    state->scalar[next].value = index * STACK_STRIDE;

  set_work_item_ids (kernel, layout, index, state);
  state->scalar[LIFT_LDS_APERTURE].value = kernel->dispatch->lds_aperture >> 32;

  const uint64_t stacks_so_far = (uint64_t)group[0] * kernel->dispatch->group_size[2] + index + 1;
  set_scalars (state, LIFT_STACK_LIMIT, 2, kernel->own_stacks + stacks_so_far * kernel->stack_size + 1);
  state->scalar[LIFT_STACK_REACH].value = kernel->own_stacks ? INT32_MAX : 0;

  const uint32_t lanes = layout->items - index * IR_LANES;
  if (kernel->lane_stacks)
    {
      state->scalar[LIFT_PRIVATE_APERTURE].value = kernel->dispatch->private_aperture >> 32;
      set_scalars (state, LIFT_PRIVATE_BASE, 2, stacks + (uint64_t)index * STACK_STRIDE);
      state->scalar[LIFT_PRIVATE_SIZE].value = kernel->dispatch->private_segment_size;
      set_scalars (state, GCN_EXEC, 2, lanes >= IR_LANES ? UINT64_MAX : (UINT64_C (1) << lanes) - 1);
      return kernel->entry + LIFT_LANE_STACKS;
    }
  if (lanes >= IR_LANES)
    return kernel->entry + LIFT_EXEC_ALL_LANES;
  set_scalars (state, GCN_EXEC, 2, (UINT64_C (1) << lanes) - 1);
  return kernel->entry + LIFT_EXEC_ANY;
}
