/* acc-queues.c - OpenACC's default queue, and its routines that wait for queues or test them.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"

#include <time.h>

enum
{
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

#define ON_DEVICE(number) ON_DEVICE_OF_TYPE (__func__, number, acc_device_current)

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

static bool
is_current (const char *routine, int number)
{
  return acc_checked_device (routine, number) == libgomp_current_acc_device ();
}

/* ASYNC is a queue of the current device.  It cannot follow another device's queue, so there the host waits.  */
void
acc_wait_device_async (int queue, int async, int number)
{
  if (is_current (__func__, number))
    acc_wait_async (queue, async);
  else
    acc_wait_device (queue, number);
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
  if (is_current (__func__, number))
    acc_wait_all_async (async);
  else
    acc_wait_all_device (number);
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
