#include "plugin/region.h"

#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/libgomp.h"
#include "plugin/observe.h"

#include <string.h>
#include <sys/param.h>

/* The launch names them all, as none would start after one that failed.  */
#define MAX_EARLY_WRITES GCN_MAX_FENCES

enum phase
{
  OUTSIDE,
  ANNOUNCED, /* The next allocation is the region's block.  */
  MAPPING,
  UNMAPPING /* Or back in user code: nothing marks the end if another thread keeps the block alive.  */
};

struct gcn_region
{
  enum phase phase;
  bool openmp;
  struct gcn_device *device;
  char *block;
  size_t block_size;

  bool written;
  size_t table_size; /* Of a table that is held back; otherwise 0.  */
  unsigned write_count;
  struct gcn_fence *last_write; /* Each write waits for the one before.  Changed under the device's lock.  */
  LIST_ENTRY (gcn_region) link;

  uintptr_t run_frame, read_depth;
  size_t ahead_offset, ahead_size; /* The part of the block that was read ahead.  */

  struct gcn_copy writes[MAX_EARLY_WRITES];
  char table[GCN_INLINE_TABLE];
  char ahead[GCN_SMALL_COPY];
};

static __thread struct gcn_region this_thread;

/* How far below the launch libgomp's stack is while it unmaps an OpenMP region.  That is a constant of its code, and is
   learned from the regions whose reads ended in freeing the block.  */
static _Atomic uintptr_t unmap_depth;

void
gcn_early_writes_init (struct gcn_early_writes *writes)
{
  pthread_mutex_init (&writes->lock, NULL);
}

void
gcn_early_writes_settle (struct gcn_early_writes *writes)
{
  if (writes->count == 0)
    return;
  const struct gcn_region *region;
  pthread_mutex_lock (&writes->lock);
  LIST_FOREACH (region, &writes->regions, link)
  while (region != &this_thread && gcn_fence_state (region->last_write) == GCN_PENDING)
    gcn_fence_wait (region->last_write, GCN_LONG_WAIT);
  pthread_mutex_unlock (&writes->lock);
}

/* FENCE is NULL when none is left.  */
static void
publish_last_write (struct gcn_region *region, struct gcn_fence *fence)
{
  struct gcn_early_writes *writes = &region->device->early_writes;
  pthread_mutex_lock (&writes->lock);
  if (!region->last_write)
    {
      LIST_INSERT_HEAD (&writes->regions, region, link);
      writes->count++;
    }
  if (!fence)
    {
      LIST_REMOVE (region, link);
      writes->count--;
    }
  region->last_write = fence;
  pthread_mutex_unlock (&writes->lock);
}

static bool
finish_writes (struct gcn_region *region, struct gcn_error *err)
{
  if (region->write_count == 0)
    return true;
  struct gcn_fence *last = gcn_fence_hold (region->last_write);
  bool done = true;
  /* Those after a failure may never run, so they keep what they hold.  */
  for (unsigned i = 0; done && i < region->write_count; i++)
    {
      const enum gcn_state state = gcn_copy_advance (&region->writes[i], err);
      done = state == GCN_PENDING ? gcn_copy_finish (&region->writes[i], err) : state == GCN_DONE;
    }
  region->write_count = 0;
  publish_last_write (region, NULL);
  gcn_fence_release (last);
  return done;
}

static bool
write_early (struct gcn_region *region, const struct gcn_copy *request, struct gcn_error *err)
{
  if (region->write_count == MAX_EARLY_WRITES && !finish_writes (region, err))
    return false;
  struct gcn_copy *copy = &region->writes[region->write_count];
  *copy = *request;
  copy->after = gcn_fence_hold (region->last_write);
  if (!gcn_copy_start (copy, err))
    return false;
  if (!gcn_copy_is_one_piece (copy))
    return finish_writes (region, err) && gcn_copy_finish (copy, err);
  region->write_count++;
  publish_last_write (region, gcn_copy_fence (copy));
  return true;
}

static bool
write_held_table (struct gcn_region *region, struct gcn_error *err)
{
  const struct gcn_copy copy
      = { region->device, GCN_TO_DEVICE, region->block, region->table, .size = region->table_size };
  region->table_size = 0;
  return copy.size == 0 || write_early (region, &copy, err);
}

static bool
in_block (const struct gcn_region *region, const struct gcn_copy *copy, const void *address)
{
  const size_t offset = (uintptr_t)address - (uintptr_t)region->block;
  return copy->device == region->device && offset < region->block_size && copy->size <= region->block_size - offset;
}

/* If libgomp builds the table, the block starts with it, and it has the address of everything else there.  */
static bool
is_lone_table (const struct gcn_region *region, const struct gcn_copy *copy)
{
  if (!(region->openmp || gcn_libgomp_has (GCN_BUILDS_OPENACC_TABLE)) || region->written
      || copy->destination != region->block || copy->size > sizeof region->table
      || copy->size % sizeof (uintptr_t) != 0)
    return false;
  for (size_t offset = 0; offset < copy->size; offset += sizeof (uintptr_t))
    {
      uintptr_t entry;
      memcpy (&entry, (const char *)copy->source + offset, sizeof entry);
      if (entry - (uintptr_t)region->block <= region->block_size)
        return false;
    }
  return true;
}

static bool
write_to_block (struct gcn_region *region, const struct gcn_copy *copy, struct gcn_error *err)
{
  const bool hold = is_lone_table (region, copy);
  region->written = true;
  if (!hold)
    return write_held_table (region, err) && write_early (region, copy, err);
  memcpy (region->table, copy->source, copy->size);
  region->table_size = copy->size;
  return true;
}

/* libgomp holds the device's lock throughout an unmap, so bytes read at its start are as good as any read later.  */
static bool
still_unmapping (struct gcn_region *region, const void *frame)
{
  if (!region->openmp)
    return gcn_in_openacc_construct ();
  const uintptr_t depth = region->run_frame - (uintptr_t)frame;
  if (region->read_depth != 0 && region->read_depth != depth)
    region->phase = OUTSIDE;
  region->read_depth = depth;
  return region->phase == UNMAPPING && depth == unmap_depth;
}

static bool
read_ahead (struct gcn_region *region, const struct gcn_copy *copy, struct gcn_error *err)
{
  const size_t offset = (size_t)((const char *)copy->source - region->block);
  if (offset < region->ahead_offset || offset + copy->size > region->ahead_offset + region->ahead_size)
    {
      const size_t size = MIN (region->block_size - offset, sizeof region->ahead);
      region->ahead_size = 0;
      gcn_early_writes_settle (&region->device->early_writes);
      if (!gcn_copy_now (region->device, GCN_FROM_DEVICE, region->ahead, copy->source, size, err))
        return false;
      region->ahead_offset = offset;
      region->ahead_size = size;
    }
  memcpy (copy->destination, region->ahead + (offset - region->ahead_offset), copy->size);
  return true;
}

void
gcn_region_announce (void)
{
  this_thread.phase = ANNOUNCED;
}

void
gcn_region_allocated (struct gcn_device *device, void *block, size_t size)
{
  struct gcn_region *region = &this_thread;
  region->openmp = region->phase == ANNOUNCED;
  region->phase = region->openmp || gcn_in_openacc_construct () ? MAPPING : OUTSIDE;
  region->device = device;
  region->block = block;
  region->block_size = size;
  region->written = false;
}

void
gcn_region_freed (const void *block)
{
  struct gcn_region *region = &this_thread;
  if (block != region->block)
    return;
  if (region->phase == UNMAPPING && region->openmp && region->read_depth != 0 && region->read_depth != unmap_depth)
    unmap_depth = region->read_depth;
  region->phase = OUTSIDE;
}

void
gcn_region_queued (void)
{
  this_thread.phase = OUTSIDE;
}

/* What a running kernel has written may still be in the shaders' cache, which copy engines do not see.  The runtime's
   plain copy is done by a shader.  */
static bool
copy_beside_kernel (const struct gcn_copy *copy, struct gcn_error *err)
{
  return copy->size == 0
         || gcn_hsa_ok (gcn_hsa.memory_copy (copy->destination, copy->source, copy->size),
                        "copy the data of a reverse offload", err);
}

bool
gcn_region_copy (struct gcn_copy *copy, const void *frame, struct gcn_error *err)
{
  struct gcn_region *region = &this_thread;
  if (gcn_launch_serving ())
    return copy_beside_kernel (copy, err);
  if (region->phase == MAPPING && copy->direction == GCN_TO_DEVICE && in_block (region, copy, copy->destination))
    return write_to_block (region, copy, err);
  if (copy->direction != GCN_FROM_DEVICE)
    region->ahead_size = 0;
  else if (region->phase == UNMAPPING && still_unmapping (region, frame) && in_block (region, copy, copy->source)
           && copy->size <= sizeof region->ahead / 2)
    return read_ahead (region, copy, err);

  gcn_early_writes_settle (&copy->device->early_writes);
  return gcn_copy_check (copy, err) && gcn_copy_start (copy, err) && gcn_copy_finish (copy, err);
}

bool
gcn_region_held (const struct gcn_copy *copy)
{
  return this_thread.table_size > 0 && copy->destination == this_thread.block;
}

bool
gcn_region_run (struct gcn_launch *launch, const void *frame, struct gcn_error *err)
{
  struct gcn_region *region = &this_thread;
  if (region->table_size > 0 && launch->device_table == region->block)
    {
      launch->host_table = region->table;
      launch->table_size = region->table_size;
      region->table_size = 0;
    }
  if (!write_held_table (region, err))
    return false;
  for (unsigned i = 0; i < region->write_count; i++)
    gcn_fence_set_add (&launch->after, gcn_copy_fence (&region->writes[i]));
  gcn_early_writes_settle (&launch->kernel->executable->device->early_writes);

  region->phase = region->phase == MAPPING ? UNMAPPING : OUTSIDE;
  region->run_frame = (uintptr_t)frame;
  region->read_depth = 0;
  region->ahead_size = 0;
  return gcn_launch_run (launch, err) && (gcn_must_end () || finish_writes (region, err));
}
