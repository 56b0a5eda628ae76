/* Threads use the same lines at once, each on its own queue.  A forked child must not report their work again.  */
#include "check.h"

#include <openacc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum
{
  THREADS = 4,
  ROUNDS = 100,
  COUNT = 1024
};

static void *
work (void *argument)
{
  const int queue = (int)(size_t)argument;
  int values[COUNT] = { 0 };
  for (int round = 1; round <= ROUNDS; round++)
#pragma acc data copyin(values)
    {
#pragma acc serial async(queue)
      values[0] += acc_on_device (acc_device_radeon);
#pragma acc update self(values) wait(queue) /* update */
      CHECK (values[0] == round);
    }
  return NULL;
}

int
main (void)
{
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, work, (void *)i) == 0);
  for (size_t i = 0; i < THREADS; i++)
    pthread_join (threads[i], NULL);
  int status = 1;
  if (fork () != 0)
    CHECK (wait (&status) > 0 && status == 0);
}
