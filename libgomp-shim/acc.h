/* acc.h - What the OpenACC parts of the shim share.  */
#pragma once
#include "libgomp-shim/directive.h"

/* The queue that stands for ASYNC on this thread, after acc_set_default_async.  */
int acc_queue (int async);

/* An error that names ROUTINE, unless there is a device NUMBER of TYPE.  */
void acc_check_number (const char *routine, int number, acc_device_t type);

/* The OpenMP number of device NUMBER of the current type, as libgomp_acc_device, or an error that names ROUTINE.  */
int acc_checked_device (const char *routine, int number);

/* Have libgomp choose this thread's device, as the first directive does.  */
void acc_start (void);

/* DATA is being freed, and may have come from acc_malloc.  */
void acc_forget_block (const void *data);

struct acc_visit
{
  struct acc_thread *thread;
  void *first_device_of_type, *device; /* The thread's own.  */
};

struct acc_visit acc_begin_visit (const char *routine, int number, acc_device_t type);
void acc_end_visit (const struct acc_visit *visit);

/* For the rest of the block, device NUMBER of TYPE, which may be acc_device_current, is this thread's.  */
#define ON_DEVICE_OF_TYPE(routine, number, type)                                                                       \
  __attribute__ ((cleanup (acc_end_visit), unused)) const struct acc_visit visit                                       \
      = acc_begin_visit (routine, number, type)
