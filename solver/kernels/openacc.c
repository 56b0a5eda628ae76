/* openacc.c - A module's way to its device through OpenACC.  */
#include "queue.h"

#include <openacc.h>

/* The library has made DEVICE the thread's.  */
static bool
select_device (int device)
{
  current_device = device;
  current_queue = acc_deviceptr (&device_queue);
  return current_queue && current_queue != &device_queue;
}

bool
send_to_device (void *to, const void *from, size_t size)
{
  acc_memcpy_to_device_async (to, (void *)from, size, ASYNC_QUEUE);
  return true;
}

void
wait_for_device (void)
{
  acc_wait (ASYNC_QUEUE);
}

static bool
upload (void *to, const void *from, size_t size)
{
  acc_memcpy_to_device (to, (void *)from, size);
  return true;
}

static bool
download (void *to, const void *from, size_t size)
{
  acc_memcpy_from_device (to, (void *)from, size);
  return true;
}

const struct device_access device_access = { select_device, finish_tasks, acc_malloc, acc_free, upload, download };
