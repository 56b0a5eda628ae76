/* acc-shutdown.c - Shut down OpenACC devices, and keep track of the memory that this must free.  */
#include "common/ranges.h"
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/plugin.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/routine.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* What acc_malloc has given out.  */
struct block
{
  uint64_t address, size;
  int device;
  LIST_ENTRY (block) link;
};

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks_by_address;
static LIST_HEAD (, block) blocks;

static void
forget (struct block *block)
{
  gcn_ranges_remove (&blocks_by_address, block);
  LIST_REMOVE (block, link);
  free (block);
}

void *
acc_malloc (size_t bytes)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  void *data = libgomp ()->acc_malloc (bytes);
  if (!data)
    return NULL;
  struct block *block = shim_allocate (sizeof *block);
  *block = (struct block){ (uintptr_t)data, 1, .device = libgomp_current_acc_device () };
  pthread_mutex_lock (&blocks_lock);
  struct block *stale = gcn_ranges_find (&blocks_by_address, block->address);
  if (stale)
    forget (stale);
  shim_require (gcn_ranges_add (&blocks_by_address, block) ? block : NULL);
  LIST_INSERT_HEAD (&blocks, block, link);
  pthread_mutex_unlock (&blocks_lock);
  return data;
}

void
acc_free (void *data)
{
  PLAIN_ROUTINE (DEVICE_ACC_CURRENT);
  acc_forget_block (data);
  libgomp ()->acc_free (data);
}

void
acc_forget_block (const void *data)
{
  pthread_mutex_lock (&blocks_lock);
  struct block *block = gcn_ranges_find (&blocks_by_address, (uintptr_t)data);
  if (block)
    forget (block);
  pthread_mutex_unlock (&blocks_lock);
}

/* Forget the blocks of DEVICE, and pass each to RELEASE unless that is NULL.  */
static void
drop_blocks (int device, void (*release) (void *))
{
  pthread_mutex_lock (&blocks_lock);
  for (struct block *block = LIST_FIRST (&blocks), *next; block; block = next)
    {
      next = LIST_NEXT (block, link);
      if (block->device != device)
        continue;
      if (release)
        release ((void *)block->address);
      forget (block);
    }
  pthread_mutex_unlock (&blocks_lock);
}

void
acc_shutdown (acc_device_t type)
{
  libgomp ()->acc_shutdown (type);
  if (checking () && type != acc_device_host)
    check_shut_down ();
  const int amd = libgomp_first_gcn_device (), count = libgomp ()->omp_get_num_devices ();
  const bool nvidia = type == acc_device_nvidia || (type != acc_device_radeon && amd > 0);
  for (int device = nvidia ? 0 : amd; type != acc_device_host && device < (nvidia ? amd : count); device++)
    {
      present_remove (device, NULL, SIZE_MAX);
      drop_blocks (device, NULL);
    }
}

/* The routines that do the work count as parts of one directive at CALLER.  */
static void
delete_mapping (const struct mapping *mapping, const void *caller)
{
  static const struct construct construct = { "acc_shutdown_device", CONSTRUCT_UNMAPS };
  void *start = (void *)mapping->start;
  size_t size = mapping->size;
  unsigned short kind = GOMP_MAP_DELETE;
  struct directive deleting
      = { &construct, caller, DEVICE_ACC_CURRENT, 1, &start, &size, &kind, .async = acc_async_sync };
  directive_enter (&deleting);
  if (mapping->kind == MAPPED_TO_OWN_MEMORY)
    acc_unmap_data (start);
  else
    acc_delete_finalize (start, size);
  for (size_t i = 0; i < sizeof mapping->pointers / sizeof *mapping->pointers; i++)
    if (libgomp ()->acc_is_present (mapping->pointers[i], sizeof (void *)))
      acc_delete_finalize (mapping->pointers[i], sizeof (void *));
  directive_leave (&deleting);
}

static void
empty_current_device (const void *caller)
{
  const int device = libgomp_current_acc_device ();
  acc_wait_all ();
  size_t count;
  struct mapping *mappings = present_list (device, &count);
  for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++)
    if (mapping->kind != MAPPED_OTHERWISE)
      delete_mapping (mapping, caller);
  free (mappings);
  static const struct construct construct = { "acc_shutdown_device", CONSTRUCT_PLAIN };
  struct directive freeing = { &construct, caller, DEVICE_ACC_CURRENT, .async = acc_async_sync };
  directive_enter (&freeing);
  drop_blocks (device, libgomp ()->acc_free);
  directive_leave (&freeing);
  if (plugin_device (device) >= 0 && plugin ()->trim)
    plugin ()->trim (plugin_device (device));
}

/* A visit would start such a device, and take memory on it for the program's code and heap.  */
static bool
is_unused (int number, acc_device_t type)
{
  if (type == acc_device_current || type == acc_device_default || type == acc_device_not_host)
    type = libgomp ()->acc_get_device_type ();
  if (type != acc_device_radeon || !plugin ()->is_open)
    return false;
  acc_check_number ("acc_shutdown_device", number, type);
  return !plugin ()->is_open (number);
}

/* libgomp shuts down only all devices of a type together, and other threads may be using the rest.  So one among
   several is emptied instead.  */
void
acc_shutdown_device (int number, acc_device_t type)
{
  if (is_unused (number, type))
    return;
  bool alone;
  {
    ON_DEVICE_OF_TYPE (__func__, number, type);
    type = libgomp ()->acc_get_device_type ();
    alone = libgomp ()->acc_get_num_devices (type) == 1;
    if (!alone)
      empty_current_device (CALLER);
  }
  if (alone)
    acc_shutdown (type);
}
