/* acc-queues.c - OpenACC's default queue, and its routines for the queues and the life of other devices.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/present.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum
{
  MAX_DEVICES = 256,
  LONGEST_PAUSE_NS = 200000
};

static THREAD_LOCAL int default_queue = acc_async_noval;

int
acc_queue (int async)
{
  return async == acc_async_noval ? default_queue : async == acc_async_default ? acc_async_noval : async;
}

int
acc_get_default_async (void)
{
  return default_queue;
}

void
acc_set_default_async (int async)
{
  if (async < acc_async_default)
    shim_fatal ("acc_set_default_async was given %d, which is no queue", async);
  default_queue = async == acc_async_default ? acc_async_noval : async;
}

int
acc_async_test (int queue)
{
  /* Under the checker, queues are always done.  */
  check_wait (acc_queue (queue), acc_async_sync);
  return libgomp ()->acc_async_test (acc_queue (queue));
}

int
acc_async_test_all (void)
{
  check_wait (EVERY_QUEUE, acc_async_sync);
  return libgomp ()->acc_async_test_all ();
}

void
acc_wait_all (void)
{
  check_wait (EVERY_QUEUE, acc_async_sync);
  libgomp ()->acc_wait_all ();
}

void
acc_async_wait_all (void)
{
  acc_wait_all ();
}

void
acc_wait (int queue)
{
  check_wait (acc_queue (queue), acc_async_sync);
  libgomp ()->acc_wait (acc_queue (queue));
}

void
acc_async_wait (int queue)
{
  acc_wait (queue);
}

void
acc_wait_async (int queue, int async)
{
  check_wait (acc_queue (queue), acc_queue (async));
  libgomp ()->acc_wait_async (acc_queue (queue), acc_queue (async));
}

void
acc_wait_all_async (int async)
{
  check_wait (EVERY_QUEUE, acc_queue (async));
  libgomp ()->acc_wait_all_async (acc_queue (async));
}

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
static void *
discover_device (struct acc_thread *thread, int number)
{
  const acc_device_t type = libgomp ()->acc_get_device_type ();
  const struct acc_thread saved = *thread;
  thread->device = NULL;
  const int default_number = libgomp ()->acc_get_device_num (type);
  libgomp ()->acc_set_device_num (number, type);
  void *device = thread->device;
  libgomp ()->acc_set_device_num (default_number, type);
  *thread = saved;
  return device;
}

struct visit
{
  struct acc_thread *thread;
  void *home;
};

static struct visit
begin_visit (const char *routine, int number)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static void *records[2 * MAX_DEVICES];
  const int device = acc_checked_device (routine, number);
  struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  const struct visit visit = { thread, thread->device };
  if (device < 0 || device == libgomp_current_acc_device ())
    return visit;
  pthread_mutex_lock (&lock);
  if (!records[device])
    records[device] = discover_device (thread, number);
  thread->device = records[device];
  pthread_mutex_unlock (&lock);
  libgomp ()->omp_target_is_present (&lock, device); /* Starts it again if it has been shut down.  */
  return visit;
}

static void
end_visit (const struct visit *visit)
{
  visit->thread->device = visit->home;
}

/* For the rest of the block, device NUMBER is this thread's.  */
#define ON_DEVICE(number)                                                                                              \
  __attribute__ ((cleanup (end_visit), unused)) const struct visit visit = begin_visit (__func__, number)

int
acc_async_test_device (int queue, int number)
{
  ON_DEVICE (number);
  return acc_async_test (queue);
}

int
acc_async_test_all_device (int number)
{
  ON_DEVICE (number);
  return acc_async_test_all ();
}

void
acc_wait_device (int queue, int number)
{
  ON_DEVICE (number);
  acc_wait (queue);
}

void
acc_wait_device_async (int queue, int async, int number)
{
  ON_DEVICE (number);
  acc_wait_async (queue, async);
}

void
acc_wait_all_device (int number)
{
  ON_DEVICE (number);
  acc_wait_all ();
}

void
acc_wait_all_device_async (int async, int number)
{
  ON_DEVICE (number);
  acc_wait_all_async (async);
}

/* libgomp can block on only one queue, so poll, ever more slowly.  */
int
acc_wait_any (int count, int queues[])
{
  if (count < 0)
    shim_fatal ("acc_wait_any was given the negative count %d", count);
  acc_start ();
  for (struct timespec pause = { 0, 1000 };; pause.tv_nsec += pause.tv_nsec < LONGEST_PAUSE_NS ? pause.tv_nsec : 0)
    {
      bool any = false;
      for (int i = 0; i < count; i++)
        if (queues[i] != acc_async_sync)
          {
            any = true;
            if (acc_async_test (queues[i]))
              return i;
          }
      if (!any)
        return -1;
      nanosleep (&pause, NULL);
    }
}

int
acc_wait_any_device (int count, int queues[], int number)
{
  ON_DEVICE (number);
  return acc_wait_any (count, queues);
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
    present_remove (device, NULL, SIZE_MAX);
}

/* libgomp shuts down only all devices of a type together.  One among several is drained and emptied instead.  */
void
acc_shutdown_device (int number, acc_device_t type)
{
  check_number (__func__, number, type);
  acc_start ();
  if (libgomp ()->acc_get_num_devices (type) == 1)
    {
      acc_shutdown (type);
      return;
    }
  if (libgomp ()->acc_get_device_type () != type && type != acc_device_default && type != acc_device_not_host)
    shim_fatal ("acc_shutdown_device can shut down one of several devices only if they are of the current type");
  ON_DEVICE (number);
  acc_wait_all ();
  size_t count;
  struct mapping *mappings = present_list (libgomp_current_acc_device (), &count);
  for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++)
    if (mapping->caller && strcmp (mapping->construct, "acc_map_data") == 0)
      acc_unmap_data ((void *)mapping->start);
    else if (mapping->caller && strncmp (mapping->construct, "acc", 3) == 0)
      acc_delete_finalize ((void *)mapping->start, mapping->size);
  free (mappings);
}
