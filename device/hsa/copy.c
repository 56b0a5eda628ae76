/* copy.c - Copies and fills.  Like a GPU's DMA engines, each of ours serves one direction, strictly in order.  */
#include "device/hsa/door.h"
#include "device/machine/dma.h"
#include "device/machine/report.h"
#include "device/machine/window.h"
#include "device/space/grace.h"

#include <stdlib.h>

enum
{
  DIRECTIONS = 4, /* As hsa_amd_copy_direction_t.  */
  /* A copy up to this size that can start at once is done by the caller, whose caches hold the data.  */
  HAND_OVER_SIZE = 32 << 20
};

struct copy
{
  struct dma_box box;
  struct signal *done;
  TAILQ_ENTRY (copy) link;
  uint32_t dependency_count;
  struct signal *dependencies[];
};

struct engine
{
  struct channel channel;
  struct gpu *gpu; /* NULL for copies between CPUs, which are unchecked and have no order.  */
  TAILQ_HEAD (, copy) copies;
  atomic_uint unfinished;
};

static struct engine host_engine, gpu_engines[GPU_MAX][DIRECTIONS];
static atomic_bool profiling;

static bool
can_start (const struct copy *copy)
{
  hsa_signal_value_t value;
  for (uint32_t i = 0; i < copy->dependency_count; i++)
    if (!signal_satisfies (copy->dependencies[i], HSA_SIGNAL_CONDITION_EQ, 0, &value))
      return false;
  return true;
}

static struct copy *
next_copy (const struct engine *engine)
{
  struct copy *copy = engine->channel.running ? NULL : TAILQ_FIRST (&engine->copies);
  while (copy && !can_start (copy))
    copy = engine->gpu ? NULL : TAILQ_NEXT (copy, link);
  return copy;
}

static bool
ready (struct channel *channel)
{
  return next_copy ((struct engine *)channel) != NULL;
}

static bool
take (struct channel *channel, uint64_t *job)
{
  struct engine *engine = (struct engine *)channel;
  struct copy *copy = next_copy (engine);
  if (copy)
    TAILQ_REMOVE (&engine->copies, copy, link);
  *job = (uintptr_t)copy;
  return copy != NULL;
}

static void
fail (struct gpu *gpu, const struct fault *fault)
{
  report_fault (gpu, NULL, fault);
  event_deliver_fault (gpu, fault, (struct error_handler){ 0 });
}

static bool
perform (struct engine *engine, const struct dma_box *box, struct signal *done)
{
  const uint64_t start = profiling ? gcn_now () : 0;
  struct fault fault;
  if (!engine->gpu)
    memmove (as_pointer (box->to.address), as_pointer (box->from.address), box->row_size);
  else if (!dma_copy (engine->gpu, box, &fault))
    {
      channel_halt (&engine->channel);
      fail (engine->gpu, &fault);
      return false;
    }
  if (start)
    {
      __atomic_store_n (&done->shared.start_ts, start, __ATOMIC_RELAXED);
      __atomic_store_n (&done->shared.end_ts, gcn_now (), __ATOMIC_RELAXED);
    }
  return true;
}

static void
run (struct channel *channel, uint64_t job)
{
  struct copy *copy = as_pointer (job);
  perform ((struct engine *)channel, &copy->box, copy->done);
}

static void
finish (struct channel *channel, uint64_t job)
{
  struct copy *copy = as_pointer (job);
  ((struct engine *)channel)->unfinished--;
  if (!channel->halted)
    signal_complete (&copy->done->shared);
  free (copy);
}

static void
start_engine (struct engine *engine, struct gpu *gpu)
{
  static const struct channel_ops ops = { ready, take, run, finish };
  *engine = (struct engine){ .channel.ops = &ops, .gpu = gpu, .copies = TAILQ_HEAD_INITIALIZER (engine->copies) };
  scheduler_add (&engine->channel);
}

static void
stop_engine (struct engine *engine, struct gpu *gpu)
{
  (void)gpu;
  scheduler_remove (&engine->channel);
  for (struct copy *copy = TAILQ_FIRST (&engine->copies), *next; copy; copy = next)
    {
      next = TAILQ_NEXT (copy, link);
      free (copy);
    }
}

static void
for_each_engine (void (*action) (struct engine *, struct gpu *))
{
  action (&host_engine, NULL);
  for (unsigned i = 0; i < gpu_count; i++)
    for (unsigned direction = hsaHostToDevice; direction < DIRECTIONS; direction++)
      action (&gpu_engines[i][direction], &gpus[i]);
}

void
copies_start (void)
{
  profiling = false;
  for_each_engine (start_engine);
}

void
copies_stop (void)
{
  for_each_engine (stop_engine);
}

static void
start_copy (struct engine *engine, struct copy *copy)
{
  const struct dma_box *box = &copy->box;
  if (box->row_size * box->rows * box->slices <= HAND_OVER_SIZE && !engine->unfinished && !engine->channel.halted
      && can_start (copy))
    {
      if (perform (engine, box, copy->done))
        hsa_signal_subtract_screlease ((hsa_signal_t){ (uintptr_t)copy->done }, 1);
      free (copy);
      return;
    }
  scheduler_lock ();
  engine->unfinished++;
  TAILQ_INSERT_TAIL (&engine->copies, copy, link);
  scheduler_unlock ();
  scheduler_poke ();
}

static hsa_status_t
submit (struct engine *engine, struct dma_box box, uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t done)
{
  REQUIRE (!count == !dependencies);
  struct copy *copy = malloc (sizeof *copy + count * sizeof (struct signal *));
  if (!copy)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *copy = (struct copy){ .box = box, .done = signal_lookup (done), .dependency_count = count };
  bool valid = copy->done;
  for (uint32_t i = 0; i < count; i++)
    valid &= (copy->dependencies[i] = signal_lookup (dependencies[i])) != NULL;
  /* As in ROCr, an empty copy succeeds and never signals.  */
  if (valid && box.row_size && box.rows && box.slices)
    start_copy (engine, copy);
  else
    free (copy);
  return valid ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_SIGNAL;
}

hsa_status_t
hsa_amd_memory_async_copy (void *dst, hsa_agent_t dst_agent, const void *src, hsa_agent_t src_agent, size_t size,
                           uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t done)
{
  REQUIRE (dst && src);
  struct gpu *to, *from;
  if (!agent_lookup (dst_agent, &to) || !agent_lookup (src_agent, &from))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  struct engine *engine = from ? &gpu_engines[from->index][from == to ? hsaDeviceToDevice : hsaDeviceToHost]
                          : to ? &gpu_engines[to->index][hsaHostToDevice]
                               : &host_engine;
  return submit (engine, dma_linear ((uintptr_t)dst, (uintptr_t)src, size), count, dependencies, done);
}

static bool
locate_side (const hsa_pitched_ptr_t *ptr, const hsa_dim3_t *offset, const hsa_dim3_t *range, struct dma_side *side)
{
  *side = (struct dma_side){ (uintptr_t)ptr->base + offset->z * ptr->slice + offset->y * ptr->pitch + offset->x,
                             ptr->pitch, ptr->slice };
  return ((uintptr_t)ptr->base | ptr->pitch | ptr->slice) % 4 == 0 && (uint64_t)offset->x + range->x <= ptr->pitch
         && (ptr->slice ? ((uint64_t)offset->y + range->y) * ptr->pitch <= ptr->slice : range->z <= 1);
}

hsa_status_t
hsa_amd_memory_async_copy_rect (const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                                const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset, const hsa_dim3_t *range,
                                hsa_agent_t agent, hsa_amd_copy_direction_t direction, uint32_t count,
                                const hsa_signal_t *dependencies, hsa_signal_t done)
{
  REQUIRE (dst && dst_offset && src && src_offset && range && direction > hsaHostToHost
           && direction <= hsaDeviceToDevice);
  struct dma_box box = { .row_size = range->x, .rows = range->y, .slices = range->z };
  REQUIRE (locate_side (dst, dst_offset, range, &box.to) && locate_side (src, src_offset, range, &box.from));
  struct gpu *gpu;
  if (!agent_lookup (agent, &gpu) || !gpu)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  return submit (&gpu_engines[gpu->index][direction], box, count, dependencies, done);
}

/* The host memory behind one side of a blocking copy, or NULL.  BLOCK holds PTR, or is empty.  GPU does the copying,
   unless BLOCK has an owner; with neither, the CPU does.  */
static void *
reach (struct gpu *gpu, const struct block *block, const void *ptr, size_t size, bool is_write)
{
  if (block->kind == BLOCK_HOST && !gpu)
    return (void *)ptr;
  /* For a GPU, ROCr pins the program's own memory.  */
  if (!block->size && !windows_hold ((uintptr_t)ptr))
    return !gpu || block_can_pin (ptr, size) ? (void *)ptr : NULL;
  if (block->owner || !gpu)
    gpu = block->owner ? block->owner : &gpus[block->mapped ? __builtin_ctz (block->mapped) : 0];
  struct fault fault;
  void *host = dma_reach (gpu, (uintptr_t)ptr, size, is_write, &fault);
  if (!host)
    fail (gpu, &fault);
  return host;
}

hsa_status_t
hsa_memory_copy (void *dst, const void *src, size_t size)
{
  REQUIRE (dst && src);
  if (!size)
    return HSA_STATUS_SUCCESS;
  struct grace_reader reader;
  grace_enter (&reader);
  struct block to_block = { 0 }, from_block = { 0 };
  block_find ((uintptr_t)dst, &to_block);
  block_find ((uintptr_t)src, &from_block);
  struct gpu *gpu = from_block.owner ? from_block.owner : to_block.owner;
  const void *from = reach (gpu, &from_block, src, size, false);
  void *to = from ? reach (gpu, &to_block, dst, size, true) : NULL;
  if (to)
    memmove (to, from, size);
  grace_leave (&reader);
  return to ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t
hsa_amd_memory_fill (void *ptr, uint32_t value, size_t count)
{
  REQUIRE (ptr && (uintptr_t)ptr % sizeof value == 0);
  struct grace_reader reader;
  grace_enter (&reader);
  struct block block;
  const bool inside = count <= SIZE_MAX / sizeof value && block_find ((uintptr_t)ptr, &block)
                      && block_holds (&block, (uintptr_t)ptr, count * sizeof value);
  if (inside)
    dma_fill_words (block.host + ((uintptr_t)ptr - block.address), value, count);
  grace_leave (&reader);
  return inside || !count ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

hsa_status_t
hsa_amd_profiling_async_copy_enable (bool enable)
{
  REQUIRE (true);
  profiling = enable;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_amd_profiling_get_async_copy_time (hsa_signal_t handle, hsa_amd_profiling_async_copy_time_t *time)
{
  REQUIRE (time);
  const struct signal *signal = signal_lookup (handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  *time = (hsa_amd_profiling_async_copy_time_t){ signal->shared.start_ts, signal->shared.end_ts };
  return HSA_STATUS_SUCCESS;
}
