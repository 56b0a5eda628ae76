/* queue.h - Launches on a device, in batches.

   For a region with arguments, libgomp allocates device memory, copies to it and frees it, which costs many times the
   launch itself.  So regions here have none.  The host collects tasks until it needs a result, uploads them in one
   copy, and starts their regions without waiting in between.  Regions take turns, 0 and 1: each reads where its task
   is from its turn's cursor, and sets the other cursor for the next.  */
#pragma once
#include "interface.h"

enum
{
  QUEUE_WORDS = 8192,
  ASYNC_QUEUE = 29 /* OpenACC's number for it.  */
};

/* COUNT waves take an item each, or one wave takes RUN.  The items lie STEP apart.  The kernel's arguments follow.  */
struct task
{
  void (*start) (const struct task *task, int32_t turn); /* On the host.  */
  int32_t next, block, first, step, count, run;
};
typedef void start_function (const struct task *task, int32_t turn);

struct queue
{
  int32_t cursors[2];
  uint64_t words[QUEUE_WORDS];
};

extern struct queue device_queue;
#ifdef _OPENACC
#pragma acc declare create(device_queue)
#else
#pragma omp declare target(device_queue)
#endif

/* The calling thread's device, and where that has its queue.  */
extern _Thread_local int current_device;
extern _Thread_local struct queue *current_queue;

/* Add a task for each stage of SCHEDULE, or one for them all if it is relayed or IS_SERIAL.  */
void enqueue (start_function *start, const void *args, size_t size, struct schedule schedule, bool is_serial);
/* Run the thread's tasks, and wait for them.  Return false if any since the last call could not be run.  */
bool finish_tasks (void);

/* What the queue needs of the API.  The copy comes before the regions that are started after it.  */
bool send_to_device (void *to, const void *from, size_t size);
void wait_for_device (void);

ROUTINE INLINE const struct task *
current_task (int32_t turn)
{
  return (const void *)(device_queue.words + device_queue.cursors[turn]);
}

/* One item of each task does this.  */
ROUTINE INLINE void
pass_turn (int32_t turn)
{
  device_queue.cursors[1 - turn] = current_task (turn)->next;
}
