/* acc-devices.c - Start, visit and shut down single OpenACC devices, which libgomp has no calls for.  */
#include "common/ranges.h"
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/plugin.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/routine.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum
{
  MAX_DEVICES = 256
};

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

void
acc_start (void)
{
  const struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (!thread || !thread->device)
    libgomp ()->GOACC_wait (acc_async_sync, 1, acc_async_sync);
}

static void
check_number (const char *routine, int number, acc_device_t type)
{
  const int count = libgomp ()->acc_get_num_devices (type);
  if (number < 0 || number >= count || number >= MAX_DEVICES)
    shim_fatal ("%s was given device %d, but there %s %d of that type, numbered from 0", routine, number,
                count == 1 ? "is" : "are", count);
}

int
acc_checked_device (const char *routine, int number)
{
  acc_start ();
  check_number (routine, number, libgomp ()->acc_get_device_type ());
  return libgomp_acc_device (number);
}

/* libgomp's record of a device is to be had only by selecting it.  That also forgets the thread's open data regions
   and changes the default for new threads, so do it once, and put both back.  */
static struct acc_thread
discover_device (struct acc_thread *thread, int number, acc_device_t type)
{
  const acc_device_t own_type = libgomp ()->acc_get_device_type ();
  const struct acc_thread saved = *thread;
  thread->device = NULL;
  const int default_number = libgomp ()->acc_get_device_num (own_type);
  thread->first_device_of_type = NULL;
  libgomp ()->acc_set_device_num (number, type);
  const struct acc_thread found = *thread;
  thread->first_device_of_type = thread->device = NULL;
  libgomp ()->acc_set_device_num (default_number, own_type);
  *thread = saved;
  return found;
}

struct acc_visit
acc_begin_visit (const char *routine, int number, acc_device_t type)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct acc_thread records[acc_device_radeon + 1][MAX_DEVICES];
  acc_start ();
  const acc_device_t own_type = libgomp ()->acc_get_device_type ();
  type = type == acc_device_current ? own_type : type;
  check_number (routine, number, type);
  struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  const struct acc_visit visit = { thread, thread->first_device_of_type, thread->device };
  if (type == own_type && number == libgomp ()->acc_get_device_num (type))
    return visit;
  pthread_mutex_lock (&lock);
  struct acc_thread *record = &records[type][number];
  if (!record->device)
    *record = discover_device (thread, number, type);
  thread->first_device_of_type = record->first_device_of_type;
  thread->device = record->device;
  pthread_mutex_unlock (&lock);
  libgomp ()->omp_target_is_present (&lock, libgomp_current_acc_device ()); /* Starts it again after a shutdown.  */
  return visit;
}

void
acc_end_visit (const struct acc_visit *visit)
{
  visit->thread->first_device_of_type = visit->first_device_of_type;
  visit->thread->device = visit->device;
}

/* libgomp does not know this property, and gives 0, which is right for a GPU: OpenACC copies its data.  */
size_t
acc_get_property (int number, acc_device_t type, acc_device_property_t property)
{
  if (property != acc_property_shared_memory_support)
    return libgomp ()->acc_get_property (number, type, property);
  if (type == acc_device_current || type == acc_device_default)
    return libgomp ()->acc_get_device_type () == acc_device_host;
  return type == acc_device_host && number == 0;
}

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
acc_init_device (int number, acc_device_t type)
{
  check_number (__func__, number, type);
  struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (thread && thread->device && libgomp ()->acc_get_device_type () != type)
    libgomp ()->acc_set_device_type (type);
  libgomp ()->acc_set_device_num (number, type);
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

static void
empty_current_device (const void *caller)
{
  const int device = libgomp_current_acc_device ();
  acc_wait_all ();
  size_t count;
  struct mapping *mappings = present_list (device, &count);
  for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++)
    if (mapping->kind == MAPPED_TO_OWN_MEMORY)
      acc_unmap_data ((void *)mapping->start);
    else if (mapping->kind == MAPPED_BY_OPENACC)
      acc_delete_finalize ((void *)mapping->start, mapping->size);
  free (mappings);
  static const struct construct construct = { "acc_shutdown_device", CONSTRUCT_PLAIN };
  struct directive freeing = { &construct, caller, DEVICE_ACC_CURRENT, .async = acc_async_sync };
  directive_enter (&freeing);
  drop_blocks (device, libgomp ()->acc_free);
  directive_leave (&freeing);
  if (plugin_device (device) >= 0 && plugin ()->trim)
    plugin ()->trim (plugin_device (device));
}

/* libgomp shuts down only all devices of a type together, and other threads may be using the rest.  So one among
   several is emptied instead.  */
void
acc_shutdown_device (int number, acc_device_t type)
{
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
