#include "device/machine/ending.h"

#include "common/clock.h"
#include "common/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HANDLER_TIME_LIMIT (2000 * GCN_MILLISECOND)

void
give_up (void)
{
  fcloseall ();
  _exit (EXIT_FAILURE);
}

void
await_handler (bool (*handled) (void *), void *data)
{
  const uint64_t deadline = gcn_now () + HANDLER_TIME_LIMIT;
  while (!handled (data))
    {
      if (gcn_now () > deadline)
        give_up ();
      usleep (1000);
    }
}

pthread_t
start_device_thread (void *(*main) (void *), const char *name)
{
  pthread_t thread;
  if (gcn_thread_start (&thread, name, main, NULL) == 0)
    return thread;
  fputs ("softgcn: cannot start a thread; check ulimit -u and ulimit -v\n", stderr);
  give_up ();
}
