/* A tool that uses OpenACC's profiling interface hears of allocations, copies, launches and waits.  */
/* { dg-do run } */
/* { dg-timeout 30 } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-skip-variants "stock" "GCC's plugin raises no events for copies and waits" } */
/* { dg-output "^alloc upload:40000 /upload launch:3x2x64 /launch download:40000 /download free wait /wait \n" } */
#include "scenario.h"

#include <acc_prof.h>

/* Too large for libgomp to merge with another copy.  */
static int data[10000];

static const char *const names[acc_ev_last] = {
  [acc_ev_alloc] = "alloc",
  [acc_ev_free] = "free",
  [acc_ev_enqueue_launch_start] = "launch",
  [acc_ev_enqueue_launch_end] = "/launch",
  [acc_ev_enqueue_upload_start] = "upload",
  [acc_ev_enqueue_upload_end] = "/upload",
  [acc_ev_enqueue_download_start] = "download",
  [acc_ev_enqueue_download_end] = "/download",
  [acc_ev_wait_start] = "wait",
  [acc_ev_wait_end] = "/wait",
};

static void
record (acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
  const acc_event_t type = event->event_type;
  CHECK (profile->event_type == type && profile->device_type == acc_device_radeon);
  CHECK (api->device_api == acc_device_api_other);
  CHECK (event->other_event.tool_info == (names[type][0] == '/' ? names[type - 1] : NULL));
  event->other_event.tool_info = (void *)names[type];
  /* From GCC 13 on, libgomp uploads the argument table too.  */
  if ((type == acc_ev_enqueue_upload_start || type == acc_ev_enqueue_upload_end) && event->data_event.host_ptr != data)
    return;
  printf ("%s", names[type]);
  if (type == acc_ev_enqueue_launch_start)
    {
      const acc_launch_event_info *launch = &event->launch_event;
      CHECK (launch->valid_bytes == _ACC_LAUNCH_EVENT_INFO_VALID_BYTES && strstr (launch->kernel_name, "main"));
      printf (":%zux%zux%zu", launch->num_gangs, launch->num_workers, launch->vector_length);
    }
  else if (type == acc_ev_enqueue_upload_start || type == acc_ev_enqueue_download_start)
    {
      const acc_data_event_info *copy = &event->data_event;
      CHECK (copy->valid_bytes == _ACC_DATA_EVENT_INFO_VALID_BYTES && copy->host_ptr == data && copy->device_ptr);
      printf (":%zu", copy->bytes);
    }
  else if (type == acc_ev_wait_start)
    CHECK (event->other_event.valid_bytes == _ACC_OTHER_EVENT_INFO_VALID_BYTES && profile->async == 4);
  printf (" ");
}

/* Tools call the runtime from their callbacks, while libgomp holds the lock that any event needs.  */
static void
call_back (acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
  int first = 0;
  acc_prof_unregister (acc_ev_none, NULL, acc_toggle_per_thread);
  acc_wait (4);
  if (acc_is_present (data, sizeof data))
    acc_memcpy_from_device (&first, acc_deviceptr (data), sizeof first);
  acc_prof_register (acc_ev_none, NULL, acc_toggle_per_thread);
}

int
main (void)
{
  acc_init (acc_device_radeon);
#pragma acc serial async(4)
  {
  }
  for (acc_event_t type = acc_ev_none; type < acc_ev_last; type++)
    if (names[type])
      acc_prof_register (type, record, acc_reg);
  acc_prof_register (acc_ev_enter_data_end, call_back, acc_reg);
  acc_prof_register (acc_ev_enqueue_launch_end, call_back, acc_reg);
  acc_prof_register (acc_ev_compute_construct_end, call_back, acc_reg);
#pragma acc parallel loop gang worker num_gangs(3) num_workers(2) copy(data)
  for (int i = 0; i < 100; i++)
    data[i] = ON_DEVICE;
  acc_wait (4);
  printf ("\n");
  CHECK (data[99] == 1);
}
