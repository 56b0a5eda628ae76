#include "queue.h"

#include <pthread.h>
#include <string.h>

enum
{
  LOCKS = 16
};

struct queue device_queue;
_Thread_local int current_device;
_Thread_local struct queue *current_queue;

/* A device has one queue, which threads take in turn.  */
static pthread_mutex_t locks[LOCKS] = { [0 ... LOCKS - 1] = PTHREAD_MUTEX_INITIALIZER };

static _Thread_local struct
{
  struct queue queue;
  int32_t used;
  bool has_failed;
} batch;

static void
run_batch (void)
{
  if (batch.used == 0)
    return;
  pthread_mutex_t *lock = &locks[current_device % LOCKS];
  pthread_mutex_lock (lock);
  const size_t size = offsetof (struct queue, words) + sizeof (uint64_t) * (size_t)batch.used;
  batch.has_failed |= !send_to_device (current_queue, &batch.queue, size);
  struct task task;
  for (int32_t word = 0, turn = 0; word < batch.used && !batch.has_failed; word = task.next, turn = 1 - turn)
    {
      memcpy (&task, batch.queue.words + word, sizeof task);
      task.start (&task, turn);
    }
  wait_for_device ();
  pthread_mutex_unlock (lock);
  batch.used = 0;
}

static void
add_task (struct task task, const void *args, size_t size)
{
  const int32_t words = (int32_t)((sizeof task + size - 1) / sizeof (uint64_t) + 1);
  if (task.count == 0)
    return;
  if (batch.used + words > QUEUE_WORDS)
    run_batch ();
  char *place = (char *)(batch.queue.words + batch.used);
  task.next = batch.used += words;
  memcpy (place, &task, sizeof task);
  memcpy (place + sizeof task, args, size);
}

void
enqueue (start_function *start, const void *args, size_t size, struct schedule schedule, bool is_serial)
{
  const int32_t *bounds = schedule.bounds, stages = schedule.stages;
  struct task task = { start, .block = schedule.block, .step = schedule.backward ? -1 : 1, .count = 1, .run = 1 };
  if (is_serial || schedule.is_relayed)
    {
      task.first = schedule.backward ? bounds[stages] - 1 : bounds[0];
      *(is_serial ? &task.run : &task.count) = bounds[stages] - bounds[0];
      return add_task (task, args, size);
    }
  for (int32_t i = 0; i < stages; i++)
    {
      const int32_t stage = schedule.backward ? stages - 1 - i : i;
      task.first = schedule.backward ? bounds[stage + 1] - 1 : bounds[stage];
      task.count = bounds[stage + 1] - bounds[stage];
      add_task (task, args, size);
    }
}

bool
finish_tasks (void)
{
  run_batch ();
  const bool has_failed = batch.has_failed;
  batch.has_failed = false;
  return !has_failed;
}
