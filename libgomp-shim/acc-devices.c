/* acc-devices.c - Start and visit single OpenACC devices, which libgomp has no calls for.  */
#include "libgomp-shim/acc.h"

#include <pthread.h>

enum
{
  MAX_DEVICES = 256
};

void
acc_start (void)
{
  if (!(models_used & USED_OPENACC))
    directive_first_of_model (USED_OPENACC);
  const struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (!thread || !thread->device)
    libgomp ()->GOACC_wait (acc_async_sync, 1, acc_async_sync);
}

void
acc_check_number (const char *routine, int number, acc_device_t type)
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
  acc_check_number (routine, number, libgomp ()->acc_get_device_type ());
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
  acc_check_number (routine, number, type);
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

void
acc_init_device (int number, acc_device_t type)
{
  acc_check_number (__func__, number, type);
  struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (thread && thread->device && libgomp ()->acc_get_device_type () != type)
    libgomp ()->acc_set_device_type (type);
  libgomp ()->acc_set_device_num (number, type);
}
